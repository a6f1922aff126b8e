# The run behind results/reference/: the full protocol, but for a shorter CIFAR-10.
name: reference_run
experiments: [synthetic, noise, fashion_mnist, cifar10]

cifar10:
  max_trials: 5
  epochs: 30
  weight_decays: [1e-4]
