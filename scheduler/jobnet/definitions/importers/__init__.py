"""Turn the schedules of other systems into definition files."""
