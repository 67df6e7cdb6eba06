"""Things that happen to the business. Each changes the conditions, and through them the ledger."""
