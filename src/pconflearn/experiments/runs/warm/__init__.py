"""Short jobs as forks of one process that has their imports, which are most of their time."""
