"""The public site and the private viewer."""
