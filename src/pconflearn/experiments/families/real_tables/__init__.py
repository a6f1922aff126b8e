"""The estimator on real tables, whose outcomes are known."""
