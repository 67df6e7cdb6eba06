"""The public site: static files, built from an allow-list of the board's columns."""
