"""Small OLED displays, as the ESP8266's firmware has them."""

from time import sleep_ms

from framebuf import MONO_VLSB, FrameBuffer

# The controller's commands.
SET_MEM_ADDR = 0x20
SET_COL_ADDR = 0x21
SET_PAGE_ADDR = 0x22
SET_DISP_START_LINE = 0x40
SET_CONTRAST = 0x81
SET_CHARGE_PUMP = 0x8D
SET_SEG_REMAP = 0xA0
SET_ENTIRE_ON = 0xA4
SET_NORM_INV = 0xA6
SET_MUX_RATIO = 0xA8
SET_IREF_SELECT = 0xAD
SET_DISP = 0xAE
SET_COM_OUT_DIR = 0xC0
SET_DISP_OFFSET = 0xD3
SET_DISP_CLK_DIV = 0xD5
SET_PRECHARGE = 0xD9
SET_COM_PIN_CFG = 0xDA
SET_VCOM_DESEL = 0xDB

_COLUMNS = 128


def _send(display, *commands: int) -> None:
    for command in commands:
        display.write_cmd(command)


class SSD1306(FrameBuffer):
    def __init__(self, width: int, height: int, external_vcc: bool) -> None:
        self.width, self.height, self.pages = width, height, height // 8
        self.external_vcc = external_vcc
        self.buffer = bytearray(width * self.pages)
        super().__init__(self.buffer, width, height, MONO_VLSB)
        self.init_display()

    def init_display(self) -> None:
        precharge, pump = (0x22, 0x10) if self.external_vcc else (0xF1, 0x14)
        row_wiring = 0x02 if self.width > 2 * self.height else 0x12
        self.poweroff()
        _send(self, SET_MEM_ADDR, 0, SET_DISP_START_LINE, SET_DISP_OFFSET, 0)
        _send(self, SET_MUX_RATIO, self.height - 1, SET_COM_PIN_CFG, row_wiring)
        _send(self, SET_DISP_CLK_DIV, 0x80, SET_PRECHARGE, precharge, SET_VCOM_DESEL, 0x30)
        _send(self, SET_ENTIRE_ON, SET_IREF_SELECT, 0x30, SET_CHARGE_PUMP, pump)
        self.rotate(True)
        self.invert(False)
        self.contrast(255)
        self.poweron()
        self.fill(0)
        self.show()

    def poweroff(self) -> None:
        _send(self, SET_DISP)

    def poweron(self) -> None:
        _send(self, SET_DISP + 1)

    def contrast(self, contrast: int) -> None:
        _send(self, SET_CONTRAST, contrast)

    def invert(self, invert) -> None:
        _send(self, SET_NORM_INV + invert % 2)

    def rotate(self, rotate) -> None:
        _send(self, SET_COM_OUT_DIR + rotate % 2 * 8, SET_SEG_REMAP + rotate % 2)

    def show(self) -> None:
        # A narrow panel sits in the middle of the controller's columns.
        left = (_COLUMNS - self.width) // 2
        _send(self, SET_COL_ADDR, left, left + self.width - 1, SET_PAGE_ADDR, 0, self.pages - 1)
        self.write_data(self.buffer)


class SSD1306_I2C(SSD1306):
    def __init__(self, width: int, height: int, i2c, addr: int = 0x3C, external_vcc: bool = False) -> None:
        self.i2c, self.addr = i2c, addr
        # The first byte of each tells a command from pixels.
        self.temp, self.write_list = bytearray(b"\x80\0"), [b"\x40", None]
        super().__init__(width, height, external_vcc)

    def write_cmd(self, cmd: int) -> None:
        self.temp[1] = cmd
        self.i2c.writeto(self.addr, self.temp)

    def write_data(self, buf) -> None:
        self.write_list[1] = buf
        self.i2c.writevto(self.addr, self.write_list)


class SSD1306_SPI(SSD1306):
    def __init__(self, width: int, height: int, spi, dc, res, cs, external_vcc: bool = False) -> None:
        self.spi, self.dc, self.res, self.cs, self.rate = spi, dc, res, cs, 10 << 20
        for pin, level in (dc, 0), (cs, 1), (res, 1):
            pin.init(pin.OUT, value=level)
        for millis, level in (1, 0), (10, 1):
            sleep_ms(millis)
            res(level)
        super().__init__(width, height, external_vcc)

    def write_cmd(self, cmd: int) -> None:
        _transfer(self, False, bytes((cmd,)))

    def write_data(self, buf) -> None:
        _transfer(self, True, buf)


def _transfer(display: SSD1306_SPI, is_data: bool, buf) -> None:
    display.spi.init(baudrate=display.rate, polarity=0, phase=0)
    display.dc(is_data)
    display.cs(0)
    display.spi.write(buf)
    display.cs(1)
