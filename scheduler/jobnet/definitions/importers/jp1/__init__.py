"""Imports the unit definitions of JP1/AJS3."""
