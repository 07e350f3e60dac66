"""Nodes, slots and resources, and who gets them next."""
