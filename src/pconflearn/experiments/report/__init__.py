"""From the rows of a run to its tables, figures, verdicts and paper."""
