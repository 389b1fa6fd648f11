"""Known answers on Kummer surfaces, which SUPERCOP's code gives too, and tiny surfaces."""

from pathlib import Path

OWN_SURFACES = Path(__file__).with_name("own_surfaces.toml")
K = 0x2468ACF13579BDE02468ACF13579BDE02468ACF13579BDE

_RATIOS = (
    0x7F1409E4318D18563CEB5A610CEE2A36,
    0x51824EC5F948AC95C60481390B5232BF,
    0x154DF5DD6CC8040A048FABD7ACAA9805,
)
# Each is K times the base point.
KNOWN = {
    "surf127eps": (
        1,
        1037060075747848339655021575661896050,
        77256889990021800102462181441647304341,
        17960641166015678598922149973436482419,
    ),
    "surf2113": (
        1,
        8699878898324077261908843981117,
        1149289748442644809338669927857936,
        3917974375451645432305185066069937,
    ),
    "gaudry-schost-kummer": (1, *(pow(ratio, -1, 2**127 - 1) for ratio in _RATIOS)),
}


def vector_file(folder, *rows):
    """Writes a file of (curve, k, p, q), and returns its path."""

    def spelt(point):
        return ":".join(f"{coordinate:x}" for coordinate in point)

    lines = (f"{curve},{k:x},{spelt(p)},{spelt(q)}\n" for curve, k, p, q in rows)
    path = folder / "surfaces.csv"
    path.write_text("curve,k,p,q\n" + "".join(lines))
    return path
