from pconflearn.experiments.job import main
from pconflearn.experiments.stages.pdf import run

if __name__ == "__main__":
    main(run)
