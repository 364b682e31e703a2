"""Small OLED displays."""

from typing import Any

from framebuf import FrameBuffer

SET_CONTRAST: int
SET_ENTIRE_ON: int
SET_NORM_INV: int
SET_DISP: int
SET_MEM_ADDR: int
SET_COL_ADDR: int
SET_PAGE_ADDR: int
SET_DISP_START_LINE: int
SET_SEG_REMAP: int
SET_MUX_RATIO: int
SET_IREF_SELECT: int
SET_COM_OUT_DIR: int
SET_DISP_OFFSET: int
SET_COM_PIN_CFG: int
SET_DISP_CLK_DIV: int
SET_PRECHARGE: int
SET_VCOM_DESEL: int
SET_CHARGE_PUMP: int
"""A command of the display's controller."""

class SSD1306(FrameBuffer):
    """A display. Draw on it, then call `show`."""
    def __init__(self, width: int, height: int, external_vcc: bool) -> None: ...
    width: int
    height: int
    pages: int
    """The size in pixels, or in rows of eight."""

    buffer: bytearray
    """The pixels."""

    external_vcc: bool
    """Whether the panel has a supply of its own."""

    def init_display(self) -> None:
        """Sets the controller up, and clears the screen."""
    def poweroff(self) -> None:
        """Darkens the panel."""
    def poweron(self) -> None:
        """Lights the panel."""
    def contrast(self, contrast: int) -> None:
        """Sets the brightness, from 0 to 255."""
    def invert(self, invert) -> None:
        """Swaps light and dark."""
    def rotate(self, rotate) -> None:
        """Turns the picture half round."""
    def show(self) -> None:
        """Sends the picture to the display."""

class SSD1306_I2C(SSD1306):
    """A display on an I2C bus."""
    def __init__(
        self, width: int, height: int, i2c, addr: int = 0x3C, external_vcc: bool = False
    ) -> None: ...
    i2c: Any
    addr: Any
    temp: Any
    write_list: Any
    """The bus, the address, and buffers for sending."""

    def write_cmd(self, cmd: int) -> None:
        """Sends a command."""
    def write_data(self, buf) -> None:
        """Sends pixels."""

class SSD1306_SPI(SSD1306):
    """A display on an SPI bus."""
    def __init__(self, width: int, height: int, spi, dc, res, cs, external_vcc: bool = False) -> None: ...
    spi: Any
    rate: Any
    dc: Any
    res: Any
    cs: Any
    """The bus, its speed, and the control pins."""

    def write_cmd(self, cmd: int) -> None:
        """Sends a command."""
    def write_data(self, buf) -> None:
        """Sends pixels."""
