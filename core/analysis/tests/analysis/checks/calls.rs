//! Calls that raise `TypeError`.

use super::{check, fixed};

#[test]
fn arguments_must_fit_the_parameters() {
    check(
        "
        #- lib/motor.py
        class Motor:
            def __init__(self, pin, *, limit=1): pass
            def run(self, speed): pass
            @staticmethod
            def count(): pass
        #- main.py
        from motor import Motor
        m = Motor(1, 2)  # error: takes 1 positional argument, not 2
        Motor()  # error: needs a value for `pin`
        Motor(1, limt=2)  # error: did you mean `limit`?
        Motor(1, pin=2)  # error: given `pin` twice
        m.run()  # error: needs a value for `speed`
        m.count(1)  # error: no positional arguments
        (lambda a: a)(1, 2)  # error: not 2
        m.run(*[1]), m.run(**{}), Motor.run(m, 1), Motor.count()
        ",
    );
}

#[test]
fn the_firmware_takes_few_keywords() {
    check(
        "
        import json, time
        from machine import Pin, Timer
        'a b'.split(sep=' ')  # error: it takes no keywords
        b'a'.decode(encoding='utf-8')  # error: by position only
        json.dump({}, None, sort_keys=True)  # error: no keyword `sort_keys`
        Pin(1).value(1, 2)  # error: takes 1 positional argument
        Timer().init(100)  # error: given by keyword
        time.sleep()  # error: needs a value
        try:
            Pin(1, hold=True)
        except TypeError:
            pass
        ",
    );
    assert_eq!(fixed("b''.decode(encoding = ('utf8'))"), "b''.decode(('utf8'))\n");
}

#[test]
fn an_integer_parameter_takes_no_float() {
    check(
        "
        import time
        from machine import PWM
        def dim(level):
            time.sleep_ms(0.5)  # error: this is a `float`
            PWM(1).duty_u16(65535 / 2)  # error: this is a `float`
            time.sleep_ms('5')  # error: this is a `str`
            time.sleep(0.5), time.sleep_ms(level), time.sleep_ms(round(2.5)), time.sleep_ms(7 // 2)
        ",
    );
}

#[test]
fn some_things_cannot_be_called() {
    check(
        "
        import time
        from machine import Pin
        time()  # error: is a module
        Pin.OUT()  # error: of type `int`
        Pin(1)(0)
        callback = None
        def later(): callback()
        ",
    );
}

#[test]
fn a_handler_must_take_what_it_gets() {
    check(
        "
        import _thread, micropython
        from machine import Pin, Timer
        def none(): pass
        def two(a, b): pass
        class Door:
            def opened(self): pass
            def closed(self, pin): pass
        Pin(1).irq(lambda: 1)  # error: called with 1 argument
        Pin(1).irq(handler=Door().opened)  # error: called with 1 argument
        Timer(callback=two)  # error: called with 1 argument
        Timer(callback=none())  # warning: leave out the brackets
        micropython.schedule(none, 0)  # error: called with 1 argument
        _thread.start_new_thread(two, (1,))  # error: called with 1 argument
        _thread.start_new_thread(none, ())
        Pin(1).irq(Door().closed), Pin(1).irq(None), Pin(1).irq(lambda *a: 1), Pin(1).irq(print)
        ",
    );
    check(
        "#- board: pyboard\nimport pyb\npyb.Switch().callback(lambda: 1)\npyb.Timer(1).callback(lambda: 1)  # error: 1 argument",
    );
}

#[test]
fn some_boards_refuse_hard_handlers() {
    check(
        "#- board: esp32\nfrom machine import Timer\nTimer(0, callback=print, hard=True)  # error: cannot be hard",
    );
    check(
        "#- board: esp8266\nfrom machine import Pin\nPin(4).irq(print, hard=True)  # error: cannot be hard\nPin(4).irq(print, hard=False)",
    );
}

#[test]
fn a_subclass_may_take_other_arguments() {
    check(
        "
        class Display:
            def write(self): raise NotImplementedError
            def clear(self): pass
            def show(self):
                self.write(1)
                self.clear(1)  # error: no positional arguments
        class Serial(Display):
            def write(self, byte): pass
        ",
    );
}
