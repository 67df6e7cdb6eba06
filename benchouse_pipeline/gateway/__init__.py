"""The only door to a warehouse."""
