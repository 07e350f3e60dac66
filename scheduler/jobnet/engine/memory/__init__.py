"""What the engine holds between steps. Each object here owns its counts, and moves no run or job."""
