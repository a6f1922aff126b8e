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
