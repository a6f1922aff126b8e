from pconflearn.experiments.job import main
from pconflearn.experiments.stages.split_images import run

if __name__ == "__main__":
    main(run)
