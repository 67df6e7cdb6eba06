"""Episodes, resume, budget and receipts."""
