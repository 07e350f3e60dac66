"""What becomes of each business date: once, in order, and by its deadline."""
