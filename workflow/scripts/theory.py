from pconflearn.experiments.job import main
from pconflearn.experiments.stages.theory import run

if __name__ == "__main__":
    main(run)
