"""Seed to ledger: what really happened in the simulated company."""
