"""Sets matplotlib up with one look, no display, and files that depend on their data alone."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

# Okabe and Ito's colours, which colour-blind readers can tell apart, and five more.
COLOURS = (
    "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00",
    "#56b4e9", "#000000", "#8c6d31", "#7b4fa3", "#888888",
    "#a3b018", "#a0163c",
)  # fmt: skip
MARKERS = "osD^v<>PXhp*"
_DPI = 110


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """Yields a figure of this size in inches, to draw and save within the block.

    A user's matplotlibrc has no say.
    """
    with style.context("default"):
        style.use(
            {
                "axes.grid": True,
                "axes.axisbelow": True,
                "axes.prop_cycle": f"cycler(color={list(COLOURS)})",
                "axes.spines.right": False,
                "axes.spines.top": False,
                "axes.titlesize": 10,
                "font.size": 9,
                "grid.color": "#e4e4e4",
                "legend.frameon": False,
                "pdf.fonttype": 42,  # Publishers refuse the default, which is Type 3.
                "svg.fonttype": "none",
                "svg.hashsalt": "fieldbench",
                "text.parse_math": False,
            }
        )
        yield Figure(figsize=(width, height), layout="constrained")


def logarithmic(axes: Axes) -> None:
    """Gives the axes a logarithmic y axis with plain numbers. Call it once the data is drawn."""
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    steps = (1,) if high > 3000 * low else (1, 2, 5) if high > 8 * low else (1, 1.5, 2, 3, 5, 7)
    axes.yaxis.set_major_locator(LogLocator(subs=steps))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())


def svg(drawn: Figure) -> str:
    """Returns the figure from the `<svg>` tag on, so that it can also stand inside a page."""
    file = io.StringIO()
    drawn.savefig(file, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    text = file.getvalue()
    return text[text.index("<svg") :]


def png(drawn: Figure) -> bytes:
    file = io.BytesIO()
    drawn.savefig(file, format="png", dpi=_DPI, metadata={"Software": None})
    return file.getvalue()


def pdf(drawn: Figure) -> bytes:
    file = io.BytesIO()
    drawn.savefig(
        file, format="pdf", metadata=dict.fromkeys(("CreationDate", "Creator", "Producer"))
    )
    return file.getvalue()


WRITERS: dict[str, Callable[[Figure], str | bytes]] = {"svg": svg, "png": png, "pdf": pdf}
