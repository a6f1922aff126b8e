from pconflearn.experiments.job import main
from pconflearn.experiments.stages.compare import run

if __name__ == "__main__":
    main(run)
