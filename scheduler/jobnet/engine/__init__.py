"""The state machine behind both the live scheduler and simulations. It has no clock and does no I/O."""
