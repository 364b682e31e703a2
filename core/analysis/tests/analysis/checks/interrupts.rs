//! Allocation in hard interrupt handlers.

use super::check;

/// A Pico's handler with these lines.
fn handler(lines: &str) -> String {
    let body: String = lines.lines().map(|line| format!("    {}\n", line.trim())).collect();
    let names = "data, items, level, count, uart = bytearray(4), [0], 1.5, 1, UART(0)";
    let imports = "import math, micropython, struct, time\nfrom machine import Pin, UART";
    format!("{imports}\n{names}\nclass Event: pass\ndef on_edge(pin):\n{body}Pin(1).irq(on_edge, hard=True)")
}

#[test]
fn these_allocate() {
    check(&handler(
        "pin.a = [count]  # error: makes a list
        pin.a = {}  # error: makes a dict
        pin.a = count, 1  # error: makes a tuple
        pin.a = data[1:]  # error: makes a slice
        pin.a = count / 2  # error: makes a float
        pin.a += 0.5  # error: makes a float
        pin.a = -level  # error: makes a float
        pin.a = math.sqrt(count)  # error: makes a `float`
        pin.a = count & 0xFFFFFFFF  # warning: more than 30 bits
        print('%d' % count)  # error: builds a `str`
        print('{}'.format(count))  # error: makes a `str`
        print(str(count))  # error: calls `str`
        pin.a = uart.read(1)  # error: makes a `bytes`
        pin.a = struct.unpack('B', data)  # error: makes a `tuple`
        pin.a = time.localtime()  # error: makes a `tuple`
        items.append(count)  # warning: grow
        pin.a = Event()  # error: makes a new `Event`
        micropython.schedule(lambda _: 0, 0)  # error: makes a function
        micropython.schedule(uart.write, data)  # error: makes a bound method
        print(*items)  # error: spreads arguments
        for _ in enumerate(items): pass  # error: calls `enumerate`",
    ));
}

#[test]
fn these_do_not() {
    check(&handler(
        "pin.a, pin.b = count + 1, count // 2
        data[0:2] = b'ab'
        items[0] = max(items[0], abs(count), int(level), len(data))
        pin.a = count in (1, 2) and level > 1.0
        pin.a = 2.0 * 3
        print('edge', count, time.ticks_diff(time.ticks_us(), count))
        uart.readinto(data); struct.pack_into('B', data, 0, count); Pin(2).toggle()
        for index in range(count): data[index] = 0
        if count: raise ValueError('%d' % count)",
    ));
}

#[test]
fn calls_are_followed_through_methods_and_files() {
    check(
        "
        #- lib/sensor.py
        class Sensor:
            def raw(self): return 1
            def volts(self):
                return self.raw() * 3.3
        #- main.py
        import micropython
        from machine import Timer
        from sensor import Sensor
        HARD = True
        def again(n): return again(n - 1) if n else [n]  # error: the hard interrupt handler `tick`
        class Logger:
            def __init__(self, pin):
                self.sensor = Sensor()
                self.report_later = self.report
                Timer(callback=self.tick, hard=HARD)
                pin.irq(lambda pin: {}, hard=True)  # error: makes a dict
                Timer(callback=self.report, hard=False)
            @property
            def label(self): return f'{self}'  # error: builds a string
            def report(self, _): print([1.5 * 2])
            def tick(self, timer):
                self.sensor.raw()
                self.sensor.volts()  # error: line 4 of sensor.py
                again(self.label)
                micropython.schedule(self.report_later, 0)
        ",
    );
}

#[test]
fn each_board_has_its_own_hard_handlers() {
    check(
        "
        #- board: pyboard
        import pyb
        timer, soft = pyb.Timer(2, freq=1), pyb.Timer(3, freq=1, hard=False)
        timer.callback(lambda t: [])  # error: makes a list
        soft.callback(lambda t: [])
        pyb.Switch().callback(lambda: [])  # error: makes a list
        pyb.Pin('X1').irq(lambda pin: [])
        timer.callback(lambda t: pyb.LED(1).toggle())
        ",
    );
    check(
        "#- board: esp8266\nfrom machine import Timer\nTimer(-1).init(callback=lambda t: t.a * 1.5, hard=True)",
    );
}
