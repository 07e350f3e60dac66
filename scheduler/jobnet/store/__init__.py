"""SQL holds the truth: tables, queries and migrations."""
