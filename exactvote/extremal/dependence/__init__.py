"""Sharp accuracy bounds over all joint distributions that satisfy given constraints."""
