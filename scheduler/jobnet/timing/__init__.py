"""Triggers and calendars, as pure functions of an instant."""
