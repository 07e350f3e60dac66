"""The stated limits. Input past one is refused."""

FILE_BYTES = 64 * 2**20
NESTING = 32
JOBS_IN_JOBNET = 10_000
PARAMS_BYTES = 64 * 2**10
RUNS_AT_ONCE = 100_000
NAME_LENGTH = 128
