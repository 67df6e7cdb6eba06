"""The benchouse command."""
