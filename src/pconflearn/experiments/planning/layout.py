"""Where a run's working files go, under `results/<name>/`. The braces are Snakemake wildcards."""

_BLOCK = "work/{experiment}/trials_{block}"

IMAGES = "work/{experiment}/images/{part}/{image_class}.npy"
POINTS = _BLOCK + "/points/{task}.{part}.npz"
SPLIT = _BLOCK + "/split.npz"
CONFIDENCE = _BLOCK + "/confidence/{task}.npz"
MODELS = _BLOCK + "/models/{task}/{method}.npz"
ROWS = _BLOCK + "/rows/{task}/{method}.json"

# Stands for the task where one model serves every pair.
ALL_PAIRS = "all_pairs"
