"""What is measured: one small interface, a module for each kind, and the controls."""
