"""The jobs within a run: their graph, their flow, and their way to a node."""
