"""Where the workflow's own files are: in a checkout, or inside the installed package."""

from pathlib import Path

import pconflearn

PACKAGE = Path(pconflearn.__file__).parent
_BUNDLED = PACKAGE / "_workflow"

PROJECT = _BUNDLED if _BUNDLED.is_dir() else PACKAGE.parents[1]
SCRIPTS = PROJECT / "workflow/scripts"
TEMPLATES = PROJECT / "workflow/paper"
SCHEMA = PROJECT / "workflow/schemas/config.schema.yaml"
REFERENCE_ROWS = PROJECT / "results/reference/trials.csv"
SCALES = {
    scale: PROJECT / f"config/{'config' if scale == 'demo' else scale}.yaml"
    for scale in ("demo", "quick", "paper", "beyond")
}

# Names a file for a copy of the resolved config, which `pconf cost` and `pconf partial` read.
CONFIG_COPY_VARIABLE = "PCONF_CONFIG_COPY"
