"""The look of every figure."""

import matplotlib
from matplotlib.figure import Figure

_WIDTH_INCHES = 6.6


def new_figure(height_inches: float) -> Figure:
    matplotlib.rcParams.update(
        {
            "font.size": 8,
            "axes.titlesize": 9,
            "axes.spines.top": False,
            "axes.spines.right": False,
            "legend.frameon": False,
            "text.parse_math": False,
            "pdf.fonttype": 42,
        }
    )
    return Figure(figsize=(_WIDTH_INCHES, height_inches), layout="constrained")
