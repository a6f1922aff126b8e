"""Makes the tables of docs/tutorials/patients.md from the SUPPORT study's support2.csv.

The data are from Knaus et al. (1995) and the study's physicians, at https://hbiostat.org/data.
"""

import argparse
from pathlib import Path

import pandas as pd

# Known when the physician gave the estimate. Most other columns are outcomes, or models' scores.
FEATURES = [
    *("age", "sex", "dzgroup", "num.co", "edu", "income", "scoma", "race", "hday", "diabetes"),
    *("dementia", "ca", "meanbp", "wblc", "hrt", "resp", "temp", "pafi", "alb", "bili", "crea"),
    *("sod", "ph", "glucose", "bun", "urine", "adlsc"),
]
_DAYS = 180


def write_tables(source: Path, folder: Path) -> None:
    """Three separate thirds of the patients who have a physician's estimate."""
    study = pd.read_csv(source)
    study["patient"] = range(1, len(study) + 1)
    study["alive"] = ((study["death"] == 0) | (study["d.time"] > _DAYS)).astype(int)
    study = study.rename(columns={"prg6m": "estimate"}).dropna(subset="estimate")
    first, second, third = (study[study["patient"] % 3 == part] for part in range(3))
    for name, table, extra in (
        ("survivors", first[first["alive"] == 1], ["estimate"]),
        ("admissions", second, []),
        ("followed_up", third, ["alive"]),
    ):
        table[["patient", *FEATURES, *extra]].to_csv(folder / f"{name}.csv", index=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="support2.csv")
    write_tables(parser.parse_args().source, Path())
