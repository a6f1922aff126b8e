labels: {votes_population: Fashion-MNIST-H with a population}
