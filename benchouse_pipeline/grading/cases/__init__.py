"""Answers whose verdict is known, for measuring a judge."""
