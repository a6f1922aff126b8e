"""The paper's experiments. Internal: the workflow is the public way in."""
