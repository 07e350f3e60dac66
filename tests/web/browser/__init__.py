"""The console in Chromium: on PostgreSQL, with two nodes, and two web servers behind a proxy that ends TLS."""
