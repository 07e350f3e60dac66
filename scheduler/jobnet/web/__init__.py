"""The HTTP API and the operator's console."""
