"""The functions of the case `limits`, apart from it so that a job's process loads nothing else."""

ELEMENT_LENGTH = 155


def numbers(size: int) -> dict[str, list[int]]:
    """Returns a list that takes that many bytes as JSON."""
    return {"numbers": list(range(10**6, 10**6 + size // 8))}


def count(numbers: list) -> dict[str, int]:
    return {"count": len(numbers)}


def texts(count: int) -> dict[str, list[str]]:
    return {"texts": [str(number).ljust(ELEMENT_LENGTH, ".") for number in range(count)]}


def echo(text: str) -> dict[str, str]:
    return {"text": text}
