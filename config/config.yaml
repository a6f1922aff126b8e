# The demo, and the default of every setting. Another config file or --config changes only the
# keys that it names: a list is replaced, a mapping is merged. Except for digits, the experiments'
# sections hold the full protocol; docs/protocol.md says where each value comes from.

# Output goes to results/<name>/.
name: demo
# Any of: synthetic, noise, digits, fashion_mnist, cifar10.
experiments: [synthetic, noise, digits]
trials: 20
# Trials are numbered from this. Runs of different trials can be joined by `pconf promote`.
first_trial: 0
# Each job's seed is a hash of this and of what the job is.
seed: 0

# Where networks are trained: cpu, cuda, or auto (cuda if there is a GPU; on a cluster, cpu).
device: auto
# float32, or tf32 to allow a GPU's reduced-precision multiplies. Each row records which it had.
precision: float32
# How often a training job saves its progress, to resume from if it is killed.
checkpoint_seconds: 120

# Folders or URLs that hold the data sets' files under their official names; tried first.
mirrors: []
# Where verified archives are kept. Runs may share it.
data_dir: data
download:
  # true: never try Debian's copy or the official URLs.
  mirrors_only: false
  # Give up on a connection that is silent for this long.
  timeout_seconds: 30
  # Attempts at each URL, where the fault may pass.
  attempts: 3

# With --profile profiles/slurm. null leaves the choice to the cluster.
slurm:
  account: null
  partition: null
  # For the jobs that train networks, when device is cuda.
  gpu_partition: null

statistics:
  # The two-sided t-test behind the red entries and the verdicts: paired or welch.
  test: paired
  alpha: 0.05

synthetic:
  setups: [A, B, C, D]
  methods: [pconf, weighted, regression, ocsvm, supervised]
  # A cap on `trials` for this experiment alone; null for none.
  max_trials: null
  # Trials that share a job, and on a GPU a stack. A change repeats no finished work.
  trials_per_job: 20
  # Points of each class. Only Supervised trains on the negatives.
  train_size: 500
  test_size: 1000
  # Full-batch gradient descent on the summed loss.
  epochs: 5000
  learning_rate: 0.001
  ocsvm: {nu: 0.05, gamma: 0.1}

# Sizes and the optimiser are those of `synthetic`.
noise:
  setups: [A, B, C, D]
  # Standard deviations of the noise that is added to the confidence.
  levels: [0.01, 0.05, 0.1, 0.2]
  methods: [pconf, weighted]
  max_trials: null
  trials_per_job: 20
  # The noisy confidence is clipped to [confidence_floor, 1].
  confidence_floor: 0.01

fashion_mnist:
  positive: t_shirt
  # One task for each negative class.
  negatives: [trouser, pullover, dress, coat, sandal, shirt, sneaker, bag, ankle_boot]
  methods: [pconf, weighted, autoencoder, supervised]
  max_trials: null
  trials_per_job: 5
  # Images of each class in the three disjoint parts, which are redrawn in each trial.
  split: {auxiliary: 2000, train: 3000, validation: 1000}
  # The classifier that gives the confidences.
  auxiliary: {epochs: 20, dropout: 0.5}
  # A lower confidence is raised to this.
  confidence_floor: 0.01
  # Adam, for every network.
  epochs: 200
  batch_size: 100
  learning_rate: 0.001
  # The epoch and one of these are chosen on the validation part.
  weight_decays: [1e-7, 1e-4, 1e-1]
  # Among equal validation errors: the lowest logistic `loss`, or the `first` or `last` epoch.
  tie_break: loss
  # An image is called positive if its error is under this quantile of the training errors.
  autoencoder: {weight_decay: 1e-4, quantile: 0.7}

# The keys are those of fashion_mnist.
cifar10:
  positive: airplane
  negatives: [automobile, bird, cat, deer, dog, frog, horse, ship, truck]
  methods: [pconf, weighted, autoencoder, supervised]
  max_trials: null
  trials_per_job: 5
  split: {auxiliary: 1500, train: 2500, validation: 1000}
  auxiliary: {epochs: 20, dropout: 0.5}
  confidence_floor: 0.01
  epochs: 200
  batch_size: 100
  learning_rate: 0.001
  weight_decays: [1e-7, 1e-4, 1e-1]
  tie_break: loss
  autoencoder: {weight_decay: 1e-4, quantile: 0.8}

# Not in the paper: the same chain on scikit-learn's bundled 8x8 digits. Three pairs keep the
# demo short; any of zero to nine may be listed.
digits:
  positive: eight
  negatives: [one, three, nine]
  methods: [pconf, weighted, autoencoder, supervised]
  max_trials: null
  trials_per_job: 20
  split: {auxiliary: 45, train: 60, validation: 24}
  auxiliary: {epochs: 20, dropout: 0.5}
  confidence_floor: 0.01
  epochs: 100
  batch_size: 100
  learning_rate: 0.001
  weight_decays: [1e-7, 1e-4, 1e-1]
  tie_break: loss
  autoencoder: {weight_decay: 1e-4, quantile: 0.7}
