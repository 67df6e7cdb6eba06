"""The Contoso suite: its warehouse, tasks and oracles."""
