"""Real servers and jobnet processes on private sockets, for tests, `make chaos` and `make bench`."""
