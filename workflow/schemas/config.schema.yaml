$schema: https://json-schema.org/draft/2020-12/schema
description: The workflow's settings, after merging over config/config.yaml, which explains each.
type: object
additionalProperties: false
properties:
  name:
    type: string
    pattern: ^\w[\w.+-]*$
    description: a folder name made of letters, digits, dots, hyphens and underscores
  experiments:
    type: array
    minItems: 1
    uniqueItems: true
    items: {enum: [synthetic, noise, digits, fashion_mnist, cifar10]}
  trials: {$ref: "#/$defs/count"}
  first_trial: {type: integer, minimum: 0}
  seed: {type: integer, minimum: 0}
  device: {enum: [auto, cpu, cuda]}
  precision: {enum: [float32, tf32]}
  checkpoint_seconds: {$ref: "#/$defs/not_negative"}
  mirrors: {type: array, items: {type: string, minLength: 1}}
  data_dir: {type: string, minLength: 1}
  download:
    type: object
    additionalProperties: false
    properties:
      mirrors_only: {type: boolean}
      timeout_seconds: {$ref: "#/$defs/positive"}
      attempts: {$ref: "#/$defs/count"}
  slurm:
    type: object
    additionalProperties: false
    properties:
      account: {$ref: "#/$defs/optional_name"}
      partition: {$ref: "#/$defs/optional_name"}
      gpu_partition: {$ref: "#/$defs/optional_name"}
  statistics:
    type: object
    additionalProperties: false
    properties:
      test: {enum: [paired, welch]}
      alpha: {$ref: "#/$defs/fraction"}
  synthetic:
    type: object
    additionalProperties: false
    properties:
      setups: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      max_trials: {$ref: "#/$defs/cap"}
      trials_per_job: {$ref: "#/$defs/count"}
      train_size: {$ref: "#/$defs/count"}
      test_size: {$ref: "#/$defs/count"}
      epochs: {$ref: "#/$defs/count"}
      learning_rate: {$ref: "#/$defs/positive"}
      ocsvm:
        type: object
        additionalProperties: false
        properties:
          nu: {$ref: "#/$defs/fraction"}
          gamma: {$ref: "#/$defs/positive"}
  noise:
    type: object
    additionalProperties: false
    properties:
      setups: {$ref: "#/$defs/names"}
      levels: {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/positive"}}
      methods: {$ref: "#/$defs/names"}
      max_trials: {$ref: "#/$defs/cap"}
      trials_per_job: {$ref: "#/$defs/count"}
      confidence_floor: {$ref: "#/$defs/fraction"}
  digits: {$ref: "#/$defs/images"}
  fashion_mnist: {$ref: "#/$defs/images"}
  cifar10: {$ref: "#/$defs/images"}

$defs:
  count: {type: integer, minimum: 1}
  cap: {type: [integer, "null"], minimum: 1}
  optional_name: {type: [string, "null"], minLength: 1}
  positive: {type: number, exclusiveMinimum: 0}
  not_negative: {type: number, minimum: 0}
  fraction: {type: number, exclusiveMinimum: 0, exclusiveMaximum: 1}
  names: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
  images:
    type: object
    additionalProperties: false
    properties:
      positive: {type: string}
      negatives: {$ref: "#/$defs/names"}
      methods: {$ref: "#/$defs/names"}
      max_trials: {$ref: "#/$defs/cap"}
      trials_per_job: {$ref: "#/$defs/count"}
      split:
        type: object
        additionalProperties: false
        properties:
          auxiliary: {$ref: "#/$defs/count"}
          train: {$ref: "#/$defs/count"}
          validation: {$ref: "#/$defs/count"}
      auxiliary:
        type: object
        additionalProperties: false
        properties:
          epochs: {$ref: "#/$defs/count"}
          dropout: {type: number, minimum: 0, exclusiveMaximum: 1}
      confidence_floor: {$ref: "#/$defs/fraction"}
      epochs: {$ref: "#/$defs/count"}
      batch_size: {$ref: "#/$defs/count"}
      learning_rate: {$ref: "#/$defs/positive"}
      weight_decays:
        {type: array, minItems: 1, uniqueItems: true, items: {$ref: "#/$defs/not_negative"}}
      tie_break: {enum: [loss, first, last]}
      autoencoder:
        type: object
        additionalProperties: false
        properties:
          weight_decay: {$ref: "#/$defs/not_negative"}
          quantile: {$ref: "#/$defs/fraction"}
