//! Names that are undefined, unbound or unused.

use super::{check, check_all, fixed};
use crate::fixture::Fixture;

#[test]
fn every_kind_of_binding_defines_a_name() {
    check(
        "
        import asyncio.core, sys as system
        from gc import collect, mem_free as free
        a, [b, *c] = d = 1, [2]
        for e in (): pass
        with a as f: pass
        try: pass
        except OSError as g: print(g)
        class H: pass
        def i(j, *k, l, **m):
            global n
            n = [o for o in j if (p := o)]
            return lambda q: (k, l, m, p, q)
        [r := 1 for _ in ()]
        asyncio, system, collect, free, b, c, d, e, f, H, i, n, r
        j  # error: `j` is not defined
        o  # error: `o` is not defined
        ",
    );
}

#[test]
fn some_mentions_define_nothing() {
    check(
        "
        level: int
        level  # error: `level` is not defined
        total += 1  # error: `total` is not defined
        del gone  # error: `gone` is not defined
        def f():
            global never
            return f'{never}'  # error: `never` is not defined
        ",
    );
}

#[test]
fn the_board_provides_some_names() {
    check(
        "
        print(__name__, __file__, __debug__, execfile, ViperTypeError)
        class A:
            name = __module__, __qualname__
        __qualname__  # error: not defined
        __doc__  # error: not defined
        __path__  # error: not defined
        ",
    );
    check("#- pkg/__init__.py\n__path__");
}

#[test]
fn code_that_is_never_evaluated_cannot_fail() {
    check(
        "
        _DEBUG = const(0)
        def f(a: List[int]) -> Optional[Thing]:
            b: Missing = a
        if _DEBUG:
            import logging
            trace()
        def g():
            logging.info('only called when debugging')
        ",
    );
}

#[test]
fn constants_apply_to_the_text_after_them() {
    check(
        "
        def early():
            print(PUBLIC)
            return _PRIVATE  # error: move its `const()` above this line
        PUBLIC = const(1)
        _PRIVATE = const(2)
        class A:
            INNER = const(3)
            def late(self):
                return _PRIVATE, INNER
        print(const(4))  # error: add `from micropython import const`
        ",
    );
}

#[test]
fn viper_and_assembler_have_their_own_words() {
    check(
        "
        @micropython.viper
        def fill(buffer) -> uint:
            ptr8(buffer)[0] = 1
            lost()  # error: `lost` is not defined
            return uint(1)
        @micropython.asm_thumb
        def one(r0):
            label(again)
            mov(r0, 1)
        ptr8  # error: `ptr8` is not defined
        ",
    );
}

#[test]
fn a_manifest_has_its_own_words() {
    check("#- manifest.py\nmetadata(version='1')\nmodul('x.py')  # error: not defined");
    check("metadata(version='1')  # error: not defined");
}

#[test]
fn a_pio_program_sees_only_its_words_and_constants() {
    check(
        "
        import rp2
        _DELAY = const(3)
        HOLD = 7
        @rp2.asm_pio(set_init=rp2.PIO.OUT_LOW)
        def wave(count=HOLD):
            for _ in range(count):
                set(pins, 1)[_DELAY]
            out(exec, 16)
            nop()[HOLD]  # error: a PIO program cannot see those
            label('top')
            jmp(x_dce, 'top')  # error: did you mean `x_dec`?
        nop()  # error: `nop` is not defined
        ",
    );
}

#[test]
fn a_name_that_is_tested_for_may_be_missing() {
    check(
        "
        try:
            unicode, long
        except (AttributeError, NameError):
            raise SystemExit
        print(unicode)
        try:
            text = basestring
        except:
            text = str
        try:
            lamp.on()  # error: `lamp` is not defined
        except Exception:
            pass
        ",
    );
}

#[test]
fn names_made_at_run_time_silence_the_check() {
    for maker in [
        "globals()['x'] = 1",
        "globals().update(x=1)",
        "locals()['x'] = 1",
        "exec('x = 1')",
        "execfile('other.py')",
        "import sys; setattr(sys.modules[__name__], 'x', 1)",
        "import builtins; builtins.x = 1",
        "import builtins; setattr(builtins, 'x', 1)",
    ] {
        check(&format!("{maker}\nx"));
    }
    for reader in ["globals().get('x')", "exec('x = 1', {})", "def f(): return locals()  # noqa"] {
        check(&format!("{reader}\nx  # error: `x` is not defined"));
    }
}

#[test]
fn star_imports_are_followed() {
    check(
        "
        #- lib/parts/__init__.py
        from .leds import *
        #- lib/parts/leds.py
        from parts import *
        from utime import *
        RED = _secret = 1
        #- main.py
        from machine import *
        from parts import *
        Pin, RED, sleep_ms
        _secret  # error: not defined
        REDD  # error: did you mean `RED`?
        ",
    );
    check("#- a.py\n__all__ = ['_x']\n_x = 1\n#- main.py\nfrom a import *\n_x");
}

#[test]
fn a_star_import_that_cannot_be_seen_into_silences_the_check() {
    for other in ["a.mpy\n", "a.py\nfrom b import *", "a.py\nexec(input())", "a.py\ndef ("] {
        check(&format!("#- {other}\n#- main.py\nfrom a import *\nanything"));
    }
    check("from a import *  # warning: not in the project\nanything");
}

#[test]
fn main_shares_the_globals_of_boot() {
    let boot = "#- boot.py\nimport time\n_key = 1\n";
    check(&format!("{boot}#- main.py\ntime, _key"));
    check(&format!("{boot}#- other.py\ntime  # error: add `import time`"));
    check(&format!("#- board: unix\n{boot}#- main.py\ntime  # error: add `import time`"));
}

#[test]
fn the_firmware_leaves_machine_imported_for_the_main_script() {
    check("machine.freq()  # info: add `import machine`");
    check("#- lib/driver.py\nmachine.freq()  # warning: add `import machine`");
    check("#- board: unix\nmachine.mem8  # error: add `import machine`");
}

#[test]
fn help_says_what_to_import_or_what_was_meant() {
    check(
        "
        #- lib/ssd1306.py
        def show(): pass
        #- main.py
        import math
        pin = Pin(25)  # error: add `from machine import Pin`
        utime.sleep(1)  # error: add `import utime`
        ssd1306.show()  # error: add `import ssd1306`
        sqrt(2)  # error: did you mean `math.sqrt`?
        pirnt(1)  # error: did you mean `print`?
        true  # error: did you mean `True`?
        FileNotFoundError  # error: use `OSError`
        class Motor:
            LIMIT = 3
            def run(self, speed):
                LIMIT  # error: did you mean `self.LIMIT`?
                sped  # error: did you mean `speed`?
            def stop():
                self  # error: first parameter
        ",
    );
}

#[test]
fn an_unlike_name_is_not_suggested() {
    let fixture = Fixture::new("x = 1\nq, temperature");
    let found = fixture.snapshot().diagnostics(fixture.module).unwrap();
    assert_eq!(found.into_iter().map(|it| it.help).collect::<Vec<_>>(), [None, None]);
}

#[test]
fn a_syntax_error_causes_no_follow_on_errors() {
    check(
        "
        from machine import Pin ADC  # error: expected
        def blink(times delay):  # error: expected
            return times, delay, Pin, ADC
        lost  # error: `lost` is not defined
        ",
    );
}

#[test]
fn a_lookalike_is_blamed_in_place_of_the_name() {
    check("print(\u{201c}hello\u{201d})  # error: curly quote");
    check("\u{feff}led = 1  # warning: byte-order mark\nled");
}

#[test]
fn only_the_first_error_is_the_boards() {
    let fixture = Fixture::new("lost\nbreak\nreturn");
    let found = fixture.snapshot().diagnostics(fixture.module).unwrap();
    let summary: Vec<_> = found.iter().map(|it| (it.code, it.device.as_ref().map(|it| it.line))).collect();
    assert_eq!(summary, [("undefined-name", None), ("compile", Some(2)), ("compile", None)]);
}

#[test]
fn a_module_that_appears_on_disk_is_noticed() {
    let mut fixture = Fixture::new("from pins import *\nlost");
    let codes = |fixture: &Fixture| Vec::from_iter(super::diagnostics(fixture).iter().map(|it| it.code));
    assert_eq!(codes(&fixture), ["unresolved-import"]);
    std::fs::write(fixture.folder.path().join("pins.py"), "").unwrap();
    fixture.analysis.refresh();
    assert_eq!(codes(&fixture), ["undefined-name"]);
}

#[test]
fn the_top_level_runs_in_order() {
    check(
        "
        main()  # error: not defined yet
        def main(): return later
        later = 1
        while main():
            if later > 1:
                print(last)
            last = later
        ",
    );
    check("def set_up():\n    global led\n    led = 1\nset_up()\nled\nled = 2");
}

#[test]
fn a_test_for_several_boards_has_its_runners_names() {
    check("def instance0(): multitest.globals(IP=1)\ndef instance1(): return IP, PORT  # error: `PORT`");
    check("multitest.next()  # error: not defined");
}

#[test]
fn code_that_does_not_run_on_this_board_is_not_checked() {
    check(
        "
        import sys
        if sys.platform == 'linux':
            lost
        class Tests:
            @sys.skip  # error: has no `skip`
            def test(self): lost
        ",
    );
}

#[test]
fn a_local_is_read_before_it_has_a_value() {
    check(
        "
        total = 0
        def add(step):
            total += step  # error: add `global total`
        def twice():
            'Doubles it.'
            total = total * 2  # error: add `global total`
        def outer():
            count = 0
            def inner(): count += 1  # error: add `nonlocal count`
            return inner
        def branches(flag):
            if flag:
                a = 1
            else:
                return a  # error: before it has a value
            return a
        def first_round(read):
            while True:
                if read(): pass
                change = read() - last  # error: before it has a value
                last = change
        def caught():
            try: pass
            except OSError as error: pass
            return error  # error: no value any more
        def deleted(a):
            del a
            return a  # error: no value any more
        def hides_a_module():
            time.sleep(1)  # error: before it has a value
            import time
        ",
    );
}

#[test]
fn a_local_that_may_have_a_value_is_not_reported() {
    check(
        "
        def rounds(items):
            for index, item in enumerate(items):
                if index:
                    print(before)
                print(index and before)
                if not item:
                    before = item
                    continue
                print(before)
            return item
        def tried(read):
            try:
                value = read()
            finally:
                print(value)
            try:
                return unset
            except NameError:
                unset = 1
        def closure():
            def give():
                nonlocal value
                value = 1
            give()
            print(value, (n := 2) + n)
            value = 0
        ",
    );
}

#[test]
fn an_assignment_that_misses_the_global() {
    check(
        "
        from machine import Pin
        pressed, led, data = False, 1, 2
        timer = None
        def on_press(pin):
            pressed = True  # warning: add `global pressed`
            timer = Pin(1)  # warning: add `global timer`
            data = pin.read()
            led = 3
            return led
        print(pressed, timer, led, data)
        ",
    );
}

#[test]
fn unused_names_are_hints() {
    check_all(
        "
        import gc  # hint: `gc` is imported
        import micropython, json as json, struct, time
        from micropython import const
        from machine import Pin, ADC  # hint: `ADC` is imported
        try:
            import errno
        except ImportError:
            pass
        __all__ = ['struct']
        A = const(1)
        @micropython.native
        def f(unused, pin: Pin):
            level = 1  # hint: `level` is assigned
            _skipped = a, b = 1, 2
            for i in range(3): pass
            kept = 2
            return lambda: (kept, time)
        ",
    );
    check_all("#- boot.py\nimport gc");
}

#[test]
fn an_import_goes_where_a_person_would_put_it() {
    assert_eq!(
        fixed("'Doc.'\nimport gc  # why\n\ntime.sleep(1)"),
        "'Doc.'\nimport gc  # why\nimport time\n\ntime.sleep(1)\n"
    );
    assert_eq!(
        fixed("# Blinks.\n@print\ndef f(): Pin(1)"),
        "# Blinks.\nfrom machine import Pin\n@print\ndef f(): Pin(1)\n"
    );
    assert_eq!(fixed("from machine import (ADC,)\nPin(1)"), "from machine import (ADC, Pin,)\nPin(1)\n");
    assert_eq!(fixed("import gc; time.sleep(1)"), "import gc; import time; time.sleep(1)\n");
}

#[test]
fn a_fix_keeps_the_files_line_ends_and_tabs() {
    let mut fixture = Fixture::new("pass");
    fixture.text = "n = 0\r\ndef f():\r\n\tn += 1\r\n".to_owned();
    fixture.analysis.edit(fixture.module.file, fixture.text.clone().into_bytes());
    let fix = &super::diagnostics(&fixture)[0].fixes[0];
    assert_eq!(super::apply(&fixture.text, fix), "n = 0\r\ndef f():\r\n\tglobal n\r\n\tn += 1\r\n");
}

#[test]
fn lookalikes_are_replaced_a_line_at_a_time() {
    assert_eq!(fixed("print(“a b”, '’')"), "print(\"a b\", '’')\n");
    assert_eq!(fixed("if\u{a0}1:\u{a0}pass"), "if 1: pass\n");
    assert_eq!(fixed("\u{feff}import gc"), "import gc\n");
    assert_eq!(fixed("x = 3 – 1"), "x = 3 - 1\n");
}
