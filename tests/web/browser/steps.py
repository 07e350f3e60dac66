"""What a person does in the console, and what its tests have in common."""

import re

MARKUP = "<img src=x onerror=alert(1)>"
TRUE = {"run": "true"}
MAIN, SECOND = ("main", "--jobnets", "20", "--jobs", "4"), ("second", "--jobnets", "1", "--priority", "1")


def visit(page, client, path=""):
    page.goto(f"/t/{client.tenant}/{path}")


def ask(page, label, within="main"):
    page.locator(within).locator("summary").get_by_text(label, exact=True).first.click()
    return page.locator(".action[open] form")


def press(page, label, within="main", **fields):
    """`fields` go by the start of their labels."""
    form = ask(page, label, within)
    for name, value in fields.items():
        field = form.get_by_label(re.compile(rf"^\s*{name}\b"))
        if value is True:
            field.check()
        elif field.evaluate("it => it.tagName") == "SELECT":
            field.select_option(label=value)
        else:
            field.fill(value)
    confirm(page, form.get_by_role("button", name=label))


def confirm(page, button):
    with page.expect_navigation():
        button.click()


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def ended(client, jobnet, params=None):
    return client.wait(client.submit(jobnet, params).id, 60)


def updates(page, count=2):
    """So that at least one update has been made whole."""
    for _ in range(count):
        page.wait_for_event("requestfinished", lambda request: request.resource_type == "fetch")
