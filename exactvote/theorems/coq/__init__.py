"""Export to Coq. Untrusted: coqc checks every file that is written here."""
