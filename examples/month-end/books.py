"""The close's jobs. They read `ledger.csv` and write to `out/<month>/`. A debit is positive, a credit negative."""

import csv
import json
import os
from collections import Counter
from pathlib import Path


def extract(journal: str) -> dict[str, str]:
    # The clock is already in the next month; the business date is not.
    month = os.environ["JOBNET_BUSINESS_DATE"][:7]
    with open("ledger.csv", newline="") as ledger:
        entries = [row for row in csv.DictReader(ledger) if row["journal"] == journal and row["date"][:7] == month]
    folder = Path("out", month, "journals")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{journal}.json").write_text(json.dumps(entries))
    print(f"{len(entries)} entries in {journal} for {month}")
    return {"month": month}


def balance(month: str) -> dict[str, int]:
    totals: Counter[str] = Counter()
    for journal in Path("out", month, "journals").glob("*.json"):
        for entry in json.loads(journal.read_text()):
            totals[entry["account"]] += int(entry["yen"])
    if totals.total():
        raise ValueError(f"Debits and credits differ by {totals.total():,} yen.")
    for account, yen in sorted(totals.items()):
        print(f"{account:20}{yen:>12,}")
    Path("out", month, "trial-balance.json").write_text(json.dumps(totals, sort_keys=True))
    return {"profit": -sum(yen for account, yen in totals.items() if account.startswith(("income:", "expenses:")))}


def post(month: str) -> None:
    Path("out", month, "closed.json").write_bytes(Path("out", month, "trial-balance.json").read_bytes())
