"""A run, from the moment when it is made to its end."""
