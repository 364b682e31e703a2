"""The LCD160CR colour display."""

from typing import Any

PORTRAIT: int
LANDSCAPE: int
PORTRAIT_UPSIDEDOWN: int
LANDSCAPE_UPSIDEDOWN: int
"""Which way is up."""

STARTUP_DECO_NONE: int
STARTUP_DECO_MLOGO: int
STARTUP_DECO_INFO: int
"""What the display shows when it starts."""

class LCD160CR:
    """A display, by its side of the board or by its pins and buses."""
    def __init__(
        self, connect: str | None = None, *, pwr=None, i2c=None, spi=None, i2c_addr: int = 98
    ) -> None: ...
    w: int
    h: int
    """The size in pixels."""

    pwr: Any
    i2c: Any
    spi: Any
    i2c_addr: Any
    buf: Any
    buf1: Any
    buf16: Any
    buf19: Any
    array4: Any
    """A connection to the display, or a buffer for it."""

    @staticmethod
    def rgb(r: int, g: int, b: int) -> int:
        """A colour as the display's 16 bits."""
    @staticmethod
    def clip_line(c, w: int, h: int) -> None:
        """Cuts a line's ends to fit the screen."""
    def oflush(self, n: int = 255) -> None:
        """Waits for room in the display's queue."""
    def iflush(self) -> None:
        """Drops what the display has sent."""
    def set_power(self, on) -> None:
        """Turns it on or off."""
    def set_orient(self, orient: int) -> None:
        """Chooses which way is up."""
    def set_brightness(self, value: int) -> None:
        """Sets the backlight, from 0 to 31."""
    def set_i2c_addr(self, addr: int) -> None:
        """Changes its address."""
    def set_uart_baudrate(self, baudrate: int) -> None:
        """Changes the speed of its serial port."""
    def set_startup_deco(self, value: int) -> None:
        """Chooses what it shows when it starts."""
    def save_to_flash(self) -> None:
        """Makes the settings last."""
    def set_pixel(self, x: int, y: int, c: int) -> None:
        """Paints one pixel."""
    def get_pixel(self, x: int, y: int) -> int:
        """Reads one pixel."""
    def get_line(self, x: int, y: int, buf) -> None:
        """Reads a row of pixels."""
    def screen_dump(self, buf, x: int = 0, y: int = 0, w: int | None = None, h: int | None = None) -> None:
        """Reads an area of pixels."""
    def screen_load(self, buf) -> None:
        """Paints the whole screen from a buffer."""
    def set_pos(self, x: int, y: int) -> None:
        """Chooses where text goes."""
    def set_text_color(self, fg: int, bg: int) -> None:
        """Chooses the colours of text."""
    def set_font(self, font: int, scale: int = 0, bold: int = 0, trans: int = 0, scroll: int = 0) -> None:
        """Chooses the look of text."""
    def write(self, s) -> None:
        """Prints text."""
    def set_pen(self, line: int, fill: int) -> None:
        """Chooses the colours of shapes."""
    def erase(self) -> None:
        """Fills the screen."""
    def dot(self, x: int, y: int) -> None:
        """Draws a point."""
    def rect(self, x: int, y: int, w: int, h: int, cmd: int = 0x72) -> None:
        """Draws a filled rectangle with a border."""
    def rect_outline(self, x: int, y: int, w: int, h: int) -> None:
        """Draws a rectangle's border."""
    def rect_interior(self, x: int, y: int, w: int, h: int) -> None:
        """Fills a rectangle."""
    def line(self, x1: int, y1: int, x2: int, y2: int) -> None:
        """Draws a line."""
    def dot_no_clip(self, x: int, y: int) -> None:
        """As `dot`, for a point known to be on the screen."""
    def rect_no_clip(self, x: int, y: int, w: int, h: int) -> None:
        """As `rect`, for one known to be on the screen."""
    def rect_outline_no_clip(self, x: int, y: int, w: int, h: int) -> None:
        """As `rect_outline`, for one known to be on the screen."""
    def rect_interior_no_clip(self, x: int, y: int, w: int, h: int) -> None:
        """As `rect_interior`, for one known to be on the screen."""
    def line_no_clip(self, x1: int, y1: int, x2: int, y2: int) -> None:
        """As `line`, for one known to be on the screen."""
    def poly_dot(self, data) -> None:
        """Draws a point for each pair of bytes."""
    def poly_line(self, data) -> None:
        """Joins the points that pairs of bytes give."""
    def touch_config(self, calib: bool = False, save: bool = False, irq: bool | None = None) -> None:
        """Sets the touch panel up."""
    def is_touched(self) -> bool:
        """Whether it is being touched."""
    def get_touch(self) -> tuple[int, int, int]:
        """Whether it is being touched, and where."""
    def set_spi_win(self, x: int, y: int, w: int, h: int) -> None:
        """Chooses the area that SPI data fills."""
    def fast_spi(self, flush: bool = True) -> Any:
        """The SPI bus, ready for pixels."""
    def show_framebuf(self, buf) -> None:
        """Sends a buffer of pixels over SPI."""
    def set_scroll(self, on) -> None:
        """Turns scrolling on or off."""
    def set_scroll_win(
        self,
        win: int,
        x: int = -1,
        y: int = 0,
        w: int = 0,
        h: int = 0,
        vec: int = 0,
        pat: int = 0,
        fill: int = 0x07E0,
        color: int = 0,
    ) -> None:
        """Sets a scrolling window up."""
    def set_scroll_win_param(self, win: int, param: int, value: int) -> None:
        """Changes one setting of a scrolling window."""
    def set_scroll_buf(self, s) -> None:
        """Sets the text that scrolls."""
    def jpeg_start(self, l: int) -> None:
        """Announces a JPEG of that many bytes."""
    def jpeg_data(self, buf) -> None:
        """Sends a part of a JPEG."""
    def jpeg(self, buf) -> None:
        """Shows a JPEG."""
    def feed_wdt(self) -> None:
        """Starts or feeds the display's watchdog."""
    def reset(self) -> None:
        """Restarts the display."""
