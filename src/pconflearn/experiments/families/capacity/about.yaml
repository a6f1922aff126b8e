labels:
  capacity: Where a lead comes from

models:
  network: Network
  selected: Network, selected epoch
  narrow: Narrow network
  line: Line

texts:
  capacity: >-
    By the proposition, a lead needs a model that cannot fit every row. So we trained each model at
    each of {count} on {pairs} of {title}, with no choice among them. The network is the protocol's,
    and the narrow one has three layers of 10 units. Each is tested at its final epoch, unless it is
    marked as selected on validation.
  capacity_headline: >-
    {run} {title} with fixed weight decays, the lead at the final epoch goes from {at_least} at a
    decay of {least} to {at_peak} at {peak}.
  capacity_reaches: >-
    It first reaches the poster's at {decay}. That shows where such a lead can arise, and not what
    the authors ran.
  capacity_falls_short: At no decay does it reach the poster's.
  capacity_kept: >-
    The main tables keep the protocol's settings, and a decay that matches the poster reproduces
    nothing.
