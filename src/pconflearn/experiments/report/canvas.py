"""What the paper's figures share: colours, the note on a reduced run, and saving."""

import textwrap
from collections.abc import Mapping
from pathlib import Path

from matplotlib.figure import Figure

from pconflearn.files import atomic_path

# Okabe and Ito's palette, which stays distinct with colour-blindness.
_COLOURS = {
    "pconf": "#D55E00",
    "weighted": "#0072B2",
    "regression": "#009E73",
    "ocsvm": "#CC79A7",
    "autoencoder": "#CC79A7",
    "supervised": "#000000",
    "logit_regression": "#009E73",
    "pconf_share": "#CC79A7",
    "pconf_miss_rate": "#56B4E9",
}


def colour(method: str) -> str:
    return _COLOURS.get(method, "#E69F00")


def save_figure(figure: Figure, note: str, paths: Mapping[str, str]) -> None:
    """`paths` is by format. The note is drawn in, as figures get copied without their captions."""
    if note:
        figure.supxlabel(textwrap.fill(note, 135), fontsize=6, color="#555555")
    for file_format, path in paths.items():
        # No date, so that the same results give the same bytes.
        metadata = {"CreationDate": None} if file_format == "pdf" else {}
        with atomic_path(Path(path)) as temporary:
            figure.savefig(temporary, format=file_format, dpi=150, metadata=metadata)
