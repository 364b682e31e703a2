"""Functions of complex numbers."""

e: float
"""The base of natural logarithms."""

pi: float
"""Half a turn, in radians."""

def cos(z, /) -> complex:
    """The cosine."""

def sin(z, /) -> complex:
    """The sine."""

def exp(z, /) -> complex:
    """`e` to the power of `z`."""

def log(z, /) -> complex:
    """The natural logarithm."""

def log10(z, /) -> complex:
    """The logarithm to base 10."""

def sqrt(z, /) -> complex:
    """The square root."""

def phase(z, /) -> float:
    """The angle from the real axis, in radians."""

def polar(z, /) -> tuple[float, float]:
    """The distance from zero, and the angle."""

def rect(distance: float, angle: float, /) -> complex:
    """The number at that distance and angle from zero."""
