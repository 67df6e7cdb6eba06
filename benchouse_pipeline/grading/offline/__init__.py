"""The judge that needs no model: it finds what an answer commits to, or says that it cannot tell."""
