"""How each kind of job is executed, always in a process group of its own."""
