"""The proof kernel, the statements and their proofs, worked proofs and counterexample search."""
