labels:
  sweeps: Sweeps
  tie_break: The tie-break
  sensitivity: Sensitivity to our assumptions
  fashion_mnist_scaling: The scaling of Fashion-MNIST
  cifar10_scaling: The scaling of CIFAR-10
  any_model: Any loss, optimiser and model
  pu_gaussians: Unlabelled rows on the Gaussians
  pu_fashion_mnist: Unlabelled rows on Fashion-MNIST

sweeps:
  size: Number of positives
  floor: Confidence floor
  noise: Noise sd
  skew: Power of the confidence
  rounding: Points of the scale
  stated_share: Stated share

factors: {rule: selection rule, scaling: scaling, auxiliary: auxiliary epochs, floor: confidence floor}

texts:
  sweeps: >-
    Each sweep changes one thing about {train_size} positives with exact confidences, floored at
    {confidence_floor:g}. The model is the estimator's linear one, and the true share is 0.5. The
    floor is swept under noise of sd {noise_under_floor:g}, and the stated share on confidences
    raised to the power {skew_under_share:g}. A power is just the skew that the share correction can
    undo, which flatters it.
  any_model: >-
    The conv model has two strided convolutions, with batch norm and dropout. SGD has the step 0.01
    and the momentum 0.9. Nothing was tuned.
  pu: >-
    The poster's case against positive-unlabelled (PU) learning is that it needs unlabelled rows and
    the class prior. Here every method has the same positives. The unlabelled rows are half of each
    class, so the true prior is 0.5. A method that takes them holds out a quarter, and chooses its
    epoch by the PU estimate of the error. Nothing was tuned.
  rule: >-
    Among the epochs and weight decays with the lowest validation error, a rule keeps the one with
    the lowest validation loss, the first or the last; a final rule considers only the final epoch.
  scaling: >-
    A scaling maps pixels to -1 to 1 (symmetric) or 0 to 1 (unit), or standardises them by channel
    or by pixel, over the training positives or over all of the official training set, without its
    labels.
