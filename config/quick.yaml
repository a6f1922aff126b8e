# The demo, and all nine pairs of both real data sets with fewer trials, images and epochs.
name: quick
experiments: [synthetic, noise, digits, fashion_mnist, cifar10, theory]

fashion_mnist:
  max_trials: 3
  split: {auxiliary: 1000, train: 1000, validation: 500}
  auxiliary: {epochs: 10}
  epochs: 20

cifar10:
  max_trials: 3
  split: {auxiliary: 400, train: 500, validation: 200}
  auxiliary: {epochs: 6}
  epochs: 8
  weight_decays: [1e-4]
