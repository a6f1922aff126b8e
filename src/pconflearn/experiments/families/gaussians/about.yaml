labels: {synthetic: Synthetic Gaussians, noise: Noisy confidence}

# Each row has the fields of a `protocol.Setting`.
protocol:
  synthetic:
    - &setups [setups, names of the setups, [A, B, C, D], P, coverage]
    - [methods, methods, [pconf, weighted, regression, ocsvm, supervised], P, coverage]
    - [train_size, training points a class, 500, C, scale]
    - [test_size, test points a class, 1000, C, scale]
    - [epochs, epochs, 5000, C, scale]
    - [learning_rate, step, 0.001, C]
    - [ocsvm.nu, One-class SVM nu, 0.05, C]
    - [ocsvm.gamma, One-class SVM gamma, 0.1, C]
  noise:
    - *setups
    - [levels, noise levels, [0.01, 0.05, 0.1, 0.2], P, coverage]
    - [methods, methods, [pconf, weighted], P, coverage]
    - [confidence_floor, confidence floor, 0.01, A]

# What no config can change, with its provenance.
facts:
  synthetic:
    data: ["two Gaussians, equal priors, positive mean at the origin", C]
    confidence: [the exact posterior, P]
    model and loss: ["linear, logistic", P]
    optimiser: ["full-batch gradient descent on the summed loss, no weight decay", C]
    Regression: ["least squares of the confidence, positive above 0.5", A]
  noise:
    noise: ["zero-mean Gaussian, added to the confidence", P]
    data and optimiser: ["those of the synthetic experiment, trial for trial", A]

texts:
  synthetic: >-
    Each class is a Gaussian in the plane, the confidence is the exact posterior, and the model is
    linear. The positives' mean is the origin. The appendix lists the other parameters, which are
    the demo's. Our copy of the poster lacks this table, so its claims are in our words, and the
    limit under Supervised is ours.
  noise: >-
    Gaussian noise is added to the exact confidences. Our copy of the poster lacks the rows B and D
    at 0.1. The limit on what the noise may cost is ours: the poster's largest loss, rounded up.
