"""jobnet beside its peers, and at scale. docs/performance.md gives the method."""
