"""Ledger to warehouse: the tables as connectors would land them, traps included."""
