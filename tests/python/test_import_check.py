"""What `check --import` finds in functions that it can import."""

import pytest

from jobnet import BadInput
from tests.python.test_jobnet import command

CODE = """
import functools
from celery import Celery

app = Celery(set_as_current=False)

def needs(customer, business_date, note=None): ...
def quiet() -> None: ...
def count() -> int: ...
def rows() -> dict: ...
def streams(): yield
def only(a, /): ...

@functools.wraps(needs)
def injected(): needs(1, 2)

@app.task(shared=False, bind=True, autoretry_for=(OSError,))
def bill(self, customer): ...
"""
NEEDS = "main: {call: 'books:needs', after: first}"


@pytest.mark.parametrize(
    ("jobnet", "said"),
    [
        ("jobs: {main: {call: 'books:needs'}}", "nothing supplies its argument customer; declare it"),
        ("params: {costumer: 1}, jobs: {main: {call: 'books:needs'}}", "did you mean costumer"),
        ("jobs: {main: {task: books.bill}}", "nothing supplies its argument customer"),
        (f"jobs: {{first: {{call: 'books:quiet'}}, {NEEDS}}}", "nothing supplies"),
        (f"jobs: {{first: {{call: 'books:count'}}, {NEEDS}}}", "nothing supplies"),
        ("jobs: {main: {call: 'books:streams'}}", "has a `yield`"),
        ("params: {a: 1}, jobs: {main: {call: 'books:only'}}", "positional-only"),
        ("expects: {customer: int}, jobs: {main: {call: 'books:needs'}}", None),
        ("triggers: {t: {events: {any: {signal: go}}}}, jobs: {main: {call: 'books:needs'}}", None),
        ("jobs: {main: {call: 'books:needs', for_each: [1], item: customer}}", None),
        ("jobs: {main: {task: books.bill, args: [1]}}", None),
        ("jobs: {main: {call: 'books:injected'}}", None),
        (f"jobs: {{first: {{call: 'books:rows'}}, {NEEDS}}}", None),
        (f"jobs: {{first: {{run: x}}, {NEEDS}}}", None),
        (
            "serial: true, jobs: {customer: {call: 'books:count'}, b: {call: 'books:quiet'}, c: {call: 'books:needs'}}",
            None,
        ),
        ("jobs: {main: {call: 'books:needs'}}}, b: {params: {customer: 1}, jobs: {main: {include: a}}", None),
    ],
)
def test_a_function_that_could_not_run(project, jobnet, said):
    project("books.py", CODE)
    check = "check", project("jobs.yaml", f"jobnets: {{a: {{{jobnet}}}}}"), "--import", "--app", "books"
    if said:
        with pytest.raises(BadInput, match=f"a/main: .*{said}"):
            command(*check)
    else:
        assert "No mistakes" in command(*check).stdout
