labels:
  pconf: Pconf
  weighted: Weighted
  weighted_scaled: Weighted, scaled
  regression: Regression
  ocsvm: One-class SVM
  autoencoder: Auto-Encoder
  supervised: Supervised
  auxiliary: Auxiliary
  logit_regression: Logit regression
  logit_extrapolation: Extrapolation
  pconf_autograd: Pconf, general trainer
  pconf_power: Power only
  pconf_share: Share
  pconf_miss_rate: Miss rate
  density_trend: Density + trend
  density: Density
  upu: uPU
  nnpu: nnPU
  pconf_pu: Pconf + PU

# Braces take the experiment's settings.
methods:
  weighted_scaled: >-
    The control is Weighted times the mean of 1/r. It has Pconf's total weight, so a weight decay
    holds it back no more than it does Pconf.
  logit_regression: Logit regression fits the confidence's log-odds with Huber's loss.
  logit_extrapolation: >-
    Extrapolation adds made-up rows that continue that fit's trend beyond the positives; it was
    designed after test results had shown where logit regression fails.
  density_trend: >-
    Density + trend does not minimise the Pconf risk: it adds the positives' log kernel density to
    the direction in which their confidence rises, and calls {miss_rate:.0%} of held-out positives
    negative. It was designed on the voted images alone.
  density: Density leaves out the trend, and so uses no confidence.
  upu: >-
    uPU uses no confidence: it minimises the unbiased estimate of the logistic risk from positives,
    unlabelled rows and a stated prior.
  nnpu: >-
    nnPU uses no confidence: it minimises the PU estimate of the sigmoid risk, and keeps the
    negatives' part of it from going below zero.
  pconf_pu: >-
    Pconf + PU has the objective of the estimator with a population. It learns a scale and an offset
    of the confidences' log-odds, so the unlabelled rows and the prior set its level.
  pconf_power: Power only is Pconf on confidences raised to the power that meets the share.
  pconf_share: >-
    Share is the estimator told a positive share of {positive_share:g}: it raises the confidences to
    the power that meets it, and takes each score's standard error off it.
  pconf_miss_rate: >-
    Miss rate is the estimator told to call {miss_rate:.0%} of the positives negative, by such
    cautious scores.
