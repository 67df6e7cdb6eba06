"""Judging one criterion against an answer and its trace."""
