"""The certificate checkers. Trusted: nothing here searches, solves or prints."""
