# Conway's game of life on a torus.
import micropython


@micropython.viper
def step(old: ptr8, new: ptr8, width: int, height: int) -> int:
    alive = 0
    for y in range(height):
        above = (y + height - 1) % height * width
        row = y * width
        below = (y + 1) % height * width
        for x in range(width):
            left = x - 1 if x else width - 1
            right = x + 1 if x + 1 < width else 0
            count = old[above + left] + old[above + x] + old[above + right] + old[row + left]
            count += old[row + right] + old[below + left] + old[below + x] + old[below + right]
            if count == 3 or (count == 2 and old[row + x]):
                new[row + x] = 1
                alive += 1
            else:
                new[row + x] = 0
    return alive


old = bytearray(((i * i) % 11 + i % 7) % 3 == 0 for i in range(128 * 64))
new = bytearray(len(old))
total = 0
for _ in range(4000):
    total += step(old, new, 128, 64)
    old, new = new, old
print(total)
