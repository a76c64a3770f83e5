"""How classes are told apart, with colour blindness too."""

from spherecover.workflow.text import shown

# Okabe and Ito's colours. The two counts share no factor, so every pair of them occurs.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
N_STYLES = len(COLORS) * len(MARKERS)


def class_style(code: int) -> tuple[str, str]:
    """Return the colour and the marker of the class at that position in ``classes_``."""
    return COLORS[code % len(COLORS)], MARKERS[code % len(MARKERS)]


def escaped(name: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return shown(name, 36).replace("$", r"\$")
