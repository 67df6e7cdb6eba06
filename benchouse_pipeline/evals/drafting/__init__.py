"""From the verified numbers on a dashboard back to evals, and to a skill."""
