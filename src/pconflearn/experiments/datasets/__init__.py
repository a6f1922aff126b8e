"""The data: what it is, fetching it, and dividing it into what each trial may see."""
