"""How classes are told apart, with colour blindness too."""

from spherecover.workflow.text import shown

# Okabe and Ito's colours. Seven colours and eight markers give 56 distinct pairs.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")


def class_style(code: int) -> tuple[str, str]:
    """Return the colour and the marker of the class at that position in ``classes_``."""
    return COLORS[code % len(COLORS)], MARKERS[code % len(MARKERS)]


def as_text(name: object) -> str:
    """Keep matplotlib from reading a user's dollar signs as mathematics."""
    return shown(name, 36).replace("$", r"\$")
