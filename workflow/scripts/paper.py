from pconflearn.experiments.job import main
from pconflearn.experiments.stages.paper import run

if __name__ == "__main__":
    main(run)
