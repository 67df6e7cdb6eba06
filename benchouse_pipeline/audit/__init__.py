"""The nightly audit: whether what a season has stored is still what was built, asked and published."""
