"""Definitions written in Python. Workers import `builder` with the user's module, so it loads next to nothing."""
