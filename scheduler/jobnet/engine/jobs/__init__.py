"""The jobs within a run: their flow, and their way to a node."""
