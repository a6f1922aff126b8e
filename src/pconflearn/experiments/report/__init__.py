"""From per-trial rows to statistics, tables, figures and documents."""
