# CIFAR-10 with Pconf, Weighted and the Auto-Encoder at the protocol's settings. docs/results.md says
# how much of it has run.
name: cifar10_full
experiments: [cifar10]
trials: 3

cifar10:
  trials_per_job: 1
  methods:
    [pconf, weighted, autoencoder, supervised, logit_regression, logit_extrapolation, auxiliary]
  supervised: {epochs: 30, weight_decays: [1e-4]}
  logit_regression: {epochs: 30}
  logit_extrapolation: {epochs: 30}
