# A class that draws into a buffer, through its own methods.
import micropython


class Canvas:
    def __init__(self, width, height):
        self.width = width
        self.height = height
        self.pixels = bytearray(width * height)

    @micropython.native
    def pixel(self, x, y, shade):
        if 0 <= x < self.width and 0 <= y < self.height:
            self.pixels[y * self.width + x] = shade

    @micropython.native
    def disc(self, cx, cy, radius, shade):
        for y in range(-radius, radius + 1):
            for x in range(-radius, radius + 1):
                if x * x + y * y <= radius * radius:
                    self.pixel(cx + x, cy + y, shade)

    @micropython.native
    def fade(self):
        pixels = self.pixels
        for i in range(len(pixels)):
            pixels[i] = max(pixels[i] - 3, 0)


canvas = Canvas(96, 64)
for turn in range(700):
    canvas.disc(turn * 5 % 96, turn * 3 % 64, 25, turn & 255)
    canvas.fade()
print(sum(canvas.pixels))
