# board: pico
# Printing and parsing single-precision floats.
for x in (0.1, 0.2, 0.1 + 0.2, 1 / 3, 2 / 3, 1.1, 3.14159265358979, 100.0, 123456.789, 1234567.0):
    print(x)
for x in (9999999.0, 1e7, 16777217.0, 1e15, 1e16, 1e-4, 1e-5, 3.4028235e38, 1.17549435e-38, -0.0):
    print(x)
for text in ("1e39", "1e-40", "1e-46", "nan", "-inf", "0.30000001192092896", " 12.5 ", "1_0.5"):
    print(repr(text), float(text))
for spec in ("%f", "%.2f", "%.10f", "%e", "%.3e", "%g", "%.10g", "%8.3f|", "%-8.1f|", "%d"):
    print(spec, spec % 1234.5678, spec % 0.1)
for spec in ("{}", "{:.1f}", "{:.0f}", "{:+08.2f}", "{:.1%}", "{:g}", "{:,.2f}"):
    print(spec, spec.format(2.5), spec.format(-0.125), spec.format(98765.4321))
print(round(2.675, 2), round(0.5), round(1.5), round(21.456, 1), round(1234.5678, 3))
print([0.1, 1e10], (1.5,), {1: 0.7}, complex(0.1, -1 / 3))
