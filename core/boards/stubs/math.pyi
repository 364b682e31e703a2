"""Functions of real numbers. Angles are in radians."""

e: float
"""The base of natural logarithms."""

pi: float
"""Half a turn, in radians."""

# not: esp8266
tau: float
"""A whole turn, in radians."""

# not: esp8266
inf: float
"""Infinity."""

# not: esp8266
nan: float
"""The float that is not a number, and equals nothing."""

def acos(x: float, /) -> float:
    """The angle whose cosine is `x`."""

def asin(x: float, /) -> float:
    """The angle whose sine is `x`."""

def atan(x: float, /) -> float:
    """The angle whose tangent is `x`."""

def atan2(y: float, x: float, /) -> float:
    """The angle of a point from the x axis, between -pi and pi."""

def ceil(x: float, /) -> int:
    """The nearest integer that is not below `x`."""

def floor(x: float, /) -> int:
    """The nearest integer that is not above `x`."""

def trunc(x: float, /) -> int:
    """`x` without its fraction."""

def copysign(x: float, y: float, /) -> float:
    """The size of `x` with the sign of `y`."""

def cos(x: float, /) -> float:
    """The cosine."""

def sin(x: float, /) -> float:
    """The sine."""

def tan(x: float, /) -> float:
    """The tangent."""

def degrees(x: float, /) -> float:
    """An angle in radians, as degrees."""

def radians(x: float, /) -> float:
    """An angle in degrees, as radians."""

def exp(x: float, /) -> float:
    """`e` to the power of `x`."""

def fabs(x: float, /) -> float:
    """`x` without its sign, as a float."""

def fmod(x: float, y: float, /) -> float:
    """What is left of `x` after dividing by `y`, with the sign of `x`."""

def frexp(x: float, /) -> tuple[float, int]:
    """The fraction and the power of two that make `x`."""

def ldexp(x: float, exponent: int, /) -> float:
    """`x` times a power of two."""

def isfinite(x: float, /) -> bool:
    """Whether `x` is neither infinite nor NaN."""

def isinf(x: float, /) -> bool:
    """Whether `x` is infinite."""

def isnan(x: float, /) -> bool:
    """Whether `x` is NaN."""

def log(x: float, base: float = ..., /) -> float:
    """The logarithm: natural, unless a base is given."""

def modf(x: float, /) -> tuple[float, float]:
    """The fraction and the whole part of `x`."""

def pow(x: float, y: float, /) -> float:
    """`x` to the power of `y`, as a float."""

def sqrt(x: float, /) -> float:
    """The square root."""

# not: esp8266
def acosh(x: float, /) -> float:
    """The inverse of `cosh`."""

# not: esp8266
def asinh(x: float, /) -> float:
    """The inverse of `sinh`."""

# not: esp8266
def atanh(x: float, /) -> float:
    """The inverse of `tanh`."""

# not: esp8266
def cosh(x: float, /) -> float:
    """The hyperbolic cosine."""

# not: esp8266
def sinh(x: float, /) -> float:
    """The hyperbolic sine."""

# not: esp8266
def tanh(x: float, /) -> float:
    """The hyperbolic tangent."""

# not: esp8266
def erf(x: float, /) -> float:
    """Gauss's error function."""

# not: esp8266
def erfc(x: float, /) -> float:
    """`1 - erf(x)`, accurate for large `x` too."""

# not: esp8266
def expm1(x: float, /) -> float:
    """`exp(x) - 1`, accurate for small `x` too."""

# not: esp8266
def factorial(n: int, /) -> int:
    """The product of the integers from 1 to `n`."""

# not: esp8266
def gamma(x: float, /) -> float:
    """The gamma function, which extends the factorial to real numbers."""

# not: esp8266
def lgamma(x: float, /) -> float:
    """The natural logarithm of the size of `gamma(x)`."""

# not: esp8266
def isclose(a: float, b: float, /, *, rel_tol: float = 1e-9, abs_tol: float = 0.0) -> bool:
    """Whether two numbers differ by no more than a tolerance."""

# not: esp8266
def log10(x: float, /) -> float:
    """The logarithm to base 10."""

# not: esp8266
def log2(x: float, /) -> float:
    """The logarithm to base 2."""
