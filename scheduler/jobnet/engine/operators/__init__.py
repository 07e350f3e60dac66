"""What people change by hand: commands to a run, overrides of a date, and maintenance windows."""
