"""Writes the synthetic example tables. They describe no real person, shop or app."""

from pathlib import Path

import numpy as np
import pandas as pd

from pconflearn.logits import to_confidence

TITLE = "Synthetic data from examples/generate.py. It describes nobody."


def shop(size: int, seed: int) -> pd.DataFrame:
    """Everyone in a market. Buyers rate on five points how sure they were to choose this shop."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "customer": [f"{number:05}" for number in range(size)],
            "age": rng.integers(18, 80, size),
            "income": rng.lognormal(10.6, 0.35, size).round(-2).astype(int),
            "distance_km": rng.gamma(3, 2.5, size).round(1),
            "region": rng.choice(["north", "south", "east", "west"], size),
            "has_car": rng.choice(["yes", "no"], size),
        }
    )
    chance = to_confidence(
        0.9
        - 0.3 * people["distance_km"]
        + (people["income"] - 42_000) / 15_000
        + 1.1 * (people["has_car"] == "yes")
        - 0.8 * (people["region"] == "south")
    )
    # People are kinder in a survey than in the high street.
    answer = np.sqrt(chance) + rng.normal(0, 0.08, size)
    score = np.clip(np.ceil(5 * answer), 1, 5).astype(int)
    return people.assign(score=score, is_positive=rng.random(size) < chance)


def app(size: int, seed: int) -> pd.DataFrame:
    """Everyone who tried an app, with an earlier estimate of their chance to stay."""
    rng = np.random.default_rng(seed)
    people = pd.DataFrame(
        {
            "user": [f"u{number:05}" for number in range(size)],
            "joined": np.datetime64("2025-01-01") + rng.integers(0, 365, size),
            "opens_in_first_week": rng.poisson(rng.gamma(3, 2, size)),
            "reminders_a_day": rng.integers(0, 7, size),
            "plan": rng.choice(["free", "paid"], size, p=[0.75, 0.25]),
        }
    )
    chance = to_confidence(
        -0.3
        + 0.35 * people["opens_in_first_week"].clip(upper=9)
        # A few reminders help, and many drive people away.
        - 0.4 * (people["reminders_a_day"] - 3) ** 2
        + 1.2 * (people["plan"] == "paid")
    )
    percent = np.clip(100 * chance + rng.normal(0, 3, size), 1, 100).round().astype(int)
    stays = [f"{value}%" for value in percent]
    return people.assign(chance_to_stay=stays, is_positive=rng.random(size) < chance)


def write_examples(folder: Path) -> None:
    for population, confidence, known, new in (
        (shop, "score", "buyers", "prospects"),
        (app, "chance_to_stay", "active_users", "new_users"),
    ):
        tables = {
            known: population(1500, seed=0).query("is_positive"),
            new: population(1700, seed=1)[1500:].drop(columns=confidence),
        }
        for name, table in tables.items():
            text = table.drop(columns="is_positive").to_csv(index=False, lineterminator="\n")
            (folder / f"{name}.csv").write_text(f"{TITLE}\n{text}", encoding="utf-8")


if __name__ == "__main__":
    write_examples(Path(__file__).parent)
