"""Statistics, eligibility and the leaderboard's tables."""
