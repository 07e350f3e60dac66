"""What a person must have been shown before a button acts."""

from hashlib import sha256
from typing import NamedTuple


class Question(NamedTuple):
    sentence: str
    button: str
    """The label of the button that goes on."""
    run: str | None = None
    """A run to link to."""
    new_key: bool = False
    """Whether going on takes a new idempotency key, since the form's own has been used."""
    about: object = None
    """What the answer holds for, if the sentence has figures that change by the second."""

    @property
    def answer(self) -> str:
        """What a form carries once it has shown this question. It answers no other."""
        return sha256(repr(self.about or self.sentence).encode(errors="replace")).hexdigest()[:24]


def as_one(questions: list[Question]) -> Question | None:
    """Returns one question that asks them all."""
    if len(questions) < 2:
        return next(iter(questions), None)
    sentence, answers = " ".join(each.sentence for each in questions), [each.answer for each in questions]
    return questions[0]._replace(sentence=sentence, about=answers)
