"""The model of a voting ensemble: profiles, joint distributions, (0,1)-tables and accuracy."""
