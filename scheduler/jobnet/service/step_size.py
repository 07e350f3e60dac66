"""How much each loop of a step may do. Rows differ in cost, so it follows how long the passes really take."""

from jobnet.engine.messages import STEP_SIZE

LONG_PASS_SECONDS = 0.08
"""A run needs a few passes to start, and should wait well under a second for another tenant's work."""
SMALLEST_FOR_SPEED = 50


class StepSize:
    def __init__(self) -> None:
        self.value = STEP_SIZE

    def failed(self) -> None:
        """A pass that failed is not tried again at the same size."""
        self.value = max(1, self.value // 2)

    def succeeded(self, seconds: float) -> None:
        if seconds <= LONG_PASS_SECONDS:
            self.value = min(STEP_SIZE, self.value + 1 + self.value // 50)
        elif self.value > SMALLEST_FOR_SPEED:
            self.value = max(SMALLEST_FOR_SPEED, int(self.value * max(0.25, LONG_PASS_SECONDS / seconds)))
