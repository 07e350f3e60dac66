"""Plays a story and its twin, and gathers the complaints."""

import traceback

from tests.year.judge import judge
from tests.year.player import play
from tests.year.twins import differences


def complaints_about(story, empty_database, totals=None):
    """Returns the first sentence of each kind of complaint. Any exception but a refusal is a complaint too."""
    found = []

    def judged(story):
        with play(story, empty_database()) as tenants:
            for tenant in tenants:
                found.extend(judge(tenant.record, tenant.client))
                if totals is not None:
                    totals.update(
                        runs=len(tenant.record.views), attempts=len(tenant.record.log), steps=len(tenant.record.acts)
                    )
            return [tenant.record for tenant in tenants]

    try:
        records = judged(story)
        found.extend(differences(story, records, judged) if "twin" in story else ())
    except Exception as error:
        where = traceback.extract_tb((error.__cause__ or error).__traceback__)[-1].name
        found.append((f"{type(error).__name__} in {where}", "".join(traceback.format_exception(error, limit=-4))))
    return dict(reversed(found))
