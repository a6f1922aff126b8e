"""People's tables in; models, predictions and reports out."""
