# Draws rainbows and lines on a matrix of addressable LEDs, through a driver like the usual one.
WIDTH, HEIGHT = 16, 16
GAMMA = bytes(int((level / 255) ** 2.2 * 255 + 0.5) for level in range(256))


class Strip:
    ORDER = (1, 0, 2)

    def __init__(self, count):
        self.count = count
        self.buffer = bytearray(3 * count)

    def __setitem__(self, index, colour):
        offset = 3 * index
        for channel in range(3):
            self.buffer[offset + self.ORDER[channel]] = colour[channel]

    def __getitem__(self, index):
        offset = 3 * index
        return tuple(self.buffer[offset + self.ORDER[channel]] for channel in range(3))


def wheel(position):
    if position < 85:
        return (255 - position * 3, position * 3, 0)
    if position < 170:
        position -= 85
        return (0, 255 - position * 3, position * 3)
    position -= 170
    return (position * 3, 0, 255 - position * 3)


def place(x, y):
    return y * WIDTH + (WIDTH - 1 - x if y & 1 else x)


def line(strip, x0, y0, x1, y1):
    dx, dy = abs(x1 - x0), -abs(y1 - y0)
    sx, sy = (1 if x0 < x1 else -1), (1 if y0 < y1 else -1)
    error = dx + dy
    while (x0, y0) != (x1, y1):
        strip[place(x0, y0)] = [255 - level for level in strip[place(x0, y0)]]
        doubled = 2 * error
        if doubled >= dy:
            error += dy
            x0 += sx
        if doubled <= dx:
            error += dx
            y0 += sy


def main():
    strip, total = Strip(WIDTH * HEIGHT), 0
    for frame in range(1200):
        for y in range(HEIGHT):
            for x in range(WIDTH):
                r, g, b = wheel((x * 8 + y * 4 + frame) & 255)
                strip[place(x, y)] = (GAMMA[r], GAMMA[g], GAMMA[b])
        for n in range(4):
            line(strip, (frame + n) % WIDTH, 0, (frame * 3 + n) % WIDTH, HEIGHT - 1)
        total = (total + sum(strip.buffer)) % 1000003
    print(total)


main()
