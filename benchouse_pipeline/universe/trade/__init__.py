"""What customers did, from a visit to a refund, and what followed from it."""
