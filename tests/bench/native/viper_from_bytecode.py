# An ordinary loop that calls a tiny viper function.
import micropython


@micropython.viper
def colour(red: int, green: int, blue: int) -> int:
    return (red & 0xF8) << 8 | (green & 0xFC) << 3 | blue >> 3


def main():
    total = 0
    for i in range(5000000):
        total = (total + colour(i & 255, i >> 8 & 255, 77)) & 0xFFFFFF
    return total


print(main())
