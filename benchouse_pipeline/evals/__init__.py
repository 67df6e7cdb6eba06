"""A user's own evals, on their own warehouse."""
