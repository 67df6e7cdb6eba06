"""Runs made elsewhere: the pack that a vendor runs on, and the one file that comes back."""
