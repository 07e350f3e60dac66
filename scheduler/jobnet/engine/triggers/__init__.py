"""When triggers fire: their cursors, the projection of their firings, and events."""
