"""The demo's jobs. Parameters arrive by name, converted by their annotations; a returned mapping feeds later jobs."""

import csv
import random
from decimal import Decimal
from pathlib import Path


def build(orders: int) -> dict[str, Path]:
    path = Path("orders.csv").absolute()
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["order", "region", "amount"])
        for number in range(orders):
            writer.writerow([number, random.choice(["east", "west"]), Decimal(random.randrange(100, 50_000)) / 100])
    print(f"Wrote {orders} orders to {path}")
    return {"path": path}


def total(path: Path, region: str) -> dict[str, Decimal]:
    with path.open(newline="") as file:
        amounts = [Decimal(row["amount"]) for row in csv.DictReader(file) if row["region"] == region]
    print(f"{region}: {len(amounts)} orders")
    return {region: sum(amounts, Decimal(0))}
