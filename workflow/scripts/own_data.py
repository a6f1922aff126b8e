from pconflearn.experiments.job import main
from pconflearn.experiments.stages.own_data import run

if __name__ == "__main__":
    main(run)
