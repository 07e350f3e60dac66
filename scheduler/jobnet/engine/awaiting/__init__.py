"""Signals, files and other jobnets' successes, and the jobs that wait for them."""
