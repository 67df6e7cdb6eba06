"""Templates to questions, goldens and their proofs."""
