"""The worked proofs that ``explain`` generates for one result."""
