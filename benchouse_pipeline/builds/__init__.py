"""A season on disk: its files, the stages that make them, and its life from sealed to closed."""
