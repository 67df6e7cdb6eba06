"""Semantic layers: the manifest of atoms, and a reader and a writer for each format."""
