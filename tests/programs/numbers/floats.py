# Floats and complex numbers, and the modules for them.
import cmath
import math


def show(action):
    try:
        print(repr(action()))
    except Exception as error:
        print(type(error).__name__, error)


class Celsius:
    def __float__(self):
        return 21.5


nan, inf = float("nan"), float("inf")
for value in ("1e3", b" -.5 ", "1.2.3", True, 1 << 70, Celsius(), None, 1j):
    show(lambda: float(value))
for a in (7.5, -7.5, 0.0, 3, 1 << 70):
    for b in (2.0, -0.25, 0.0):
        show(lambda: (a + b, a - b, a * b, a < b, a == b, a / b, a // b, a % b, divmod(a, b)))
print(nan == nan, nan != nan, nan < 1, -inf < -(1 << 70), 1.0 == True, 1.5 + Celsius(), abs(-0.0), hash(2.0))
print(round(0.5), round(1.5), round(-2.5), round(2.675, 2), round(1234.5, -2), round(True), round(1e12))
show(lambda: round(nan))
show(lambda: 0.0**-1)
show(lambda: 1.5 & 1)
show(lambda: "%.3f" % ((-8) ** 0.5).imag)

z = complex(3, -4)
print(z, -z, abs(z), z.real, z.imag, z + 1, 2.5 * z, 1 / z, z * z, z == 3 - 4j, 3 + 0j == 3, bool(0j))
print(complex(), complex("1+2j"), complex(z, z), complex(Celsius()), pow(0j, 0))
show(lambda: z / 0)
show(lambda: z // 2)
show(lambda: z < z)
show(lambda: complex("j1"))
show(lambda: complex([]))
for name in "exp log log10 sqrt cos sin".split():
    result = getattr(cmath, name)(z)
    print(name, "%.6f %.6f" % (result.real, result.imag))
print("%.6f %.6f" % cmath.polar(z), "%.6f" % cmath.phase(-1), cmath.rect(2, 0), cmath.pi == math.pi)

for name in (
    "sqrt exp expm1 log log2 log10 cosh sinh tanh acosh asinh atanh cos sin tan acos asin atan "
    "fabs radians degrees erf erfc gamma lgamma"
).split():
    for x in (0.5, -2):
        show(lambda: name + " %.9g" % getattr(math, name)(x))
print([f(-2.5) for f in (math.ceil, math.floor, math.trunc, math.frexp, math.modf)])
print([f(-7, 2) for f in (math.pow, math.copysign, math.fmod, math.ldexp)], "%.6f" % math.atan2(-7, 2))
print([(math.isfinite(x), math.isinf(x), math.isnan(x)) for x in (math.tau, math.inf, math.nan)])
print(math.isclose(1, 1 + 1e-10), math.isclose(1, 1.1), math.isclose(1, 1.1, rel_tol=0.2), math.log(8, 2))
print([math.factorial(n) for n in (0, 1, 5, 13, 40)])
show(lambda: math.factorial(-1))
show(lambda: math.log(2, 1))
show(lambda: math.isclose(1, 1, abs_tol=-1))
show(lambda: math.floor(inf))
show(lambda: math.sqrt("4"))
