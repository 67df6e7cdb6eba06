"""The private viewer: episodes as conversations, beside their goldens and verdicts."""
