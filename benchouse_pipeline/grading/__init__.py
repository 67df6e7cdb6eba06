"""Judges, their calibration, and the SQL audit."""
