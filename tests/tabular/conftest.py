import json
import shlex

import pandas as pd
import pytest

from pconflearn.cli import main


@pytest.fixture
def pconf(tmp_path, monkeypatch, capsys):
    """Runs a command line in a scratch folder; gives its JSON, its text, or its one error line."""
    monkeypatch.chdir(tmp_path)

    def run(line, succeeds=True):
        status = main(shlex.split(line))
        out, err = capsys.readouterr()
        assert (status == 0) == succeeds, err
        if "--json" in line:
            return json.loads(out)
        assert succeeds or err.count("\n") == 1
        return out if succeeds else err

    return run


def predictions(pconf, file, model="m.model"):
    pconf(f"predict {model} {file} -o out.csv")
    return pd.read_csv("out.csv", dtype={"id": str}, keep_default_na=False)
