# The full protocol, whose settings are the defaults in config.yaml.
name: paper
experiments: [synthetic, noise, fashion_mnist, cifar10]
