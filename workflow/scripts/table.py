from pconflearn.experiments.job import main
from pconflearn.experiments.stages.table import run

if __name__ == "__main__":
    main(run)
