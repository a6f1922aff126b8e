"""One module for each step of the workflow. Each `run` takes a `Job`."""
