"""When triggers fire: their cursors, the projection of their firings, and what is due on a business date."""
