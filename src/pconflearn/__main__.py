import sys

from pconflearn.cli import main

sys.exit(main())
