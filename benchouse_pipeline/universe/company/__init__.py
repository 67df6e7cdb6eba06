"""What the seed fixes before any trade happens. A season and its twin share all of it."""
