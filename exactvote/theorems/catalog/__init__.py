"""The statements of the named results. Trusted."""
