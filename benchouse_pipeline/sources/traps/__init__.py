"""The traps. Every `Trap` that a module of this package defines is found by `catalogue`."""
