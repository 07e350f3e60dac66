"""A run's graph of jobs, and the rules that need nothing else: what their ends mean, and what a command may do."""
