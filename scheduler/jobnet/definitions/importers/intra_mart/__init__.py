"""Imports the XML files of intra-mart's job scheduler."""
