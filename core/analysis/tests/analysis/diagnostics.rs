//! Each line that should get a diagnostic says so in a comment: `# error: part of the message`.

use crate::fixture::Fixture;

#[track_caller]
fn check(project: &str) {
    let fixture = Fixture::new(project);
    let line_of = |offset: usize| fixture.text[..offset].matches('\n').count();
    let found = fixture.snapshot().diagnostics(fixture.module).unwrap();
    let found: Vec<_> = found
        .iter()
        .map(|it| {
            (line_of(it.range.start().into()), format!("{:?}", it.severity).to_lowercase(), it.summary())
        })
        .collect();
    let marks = fixture.text.lines().enumerate().filter_map(|(line, text)| {
        let (severity, part) = text.split_once("  # ")?.1.split_once(": ")?;
        Some((line, severity, part))
    });
    let expected: Vec<_> = marks.collect();
    let agree = found.len() == expected.len()
        && found.iter().zip(&expected).all(|(a, b)| a.0 == b.0 && a.1 == b.1 && a.2.contains(b.2));
    assert!(agree, "expected {expected:#?}\nfound {found:#?}");
}

#[test]
fn every_kind_of_binding_defines_a_name() {
    check(
        "
        import os.path, sys as system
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
        os, system, collect, free, b, c, d, e, f, H, i, n, r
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
            lost.on()  # error: `lost` is not defined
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
    for reader in ["globals().get('x')", "exec('x = 1', {})", "def f(): return locals()"] {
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
    for other in ["b.py\n", "a.mpy\n", "a.py\nfrom b import *", "a.py\nexec(input())", "a.py\ndef ("] {
        check(&format!("#- {other}\n#- main.py\nfrom a import *\nanything"));
    }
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
    assert_eq!(fixture.snapshot().diagnostics(fixture.module).unwrap().len(), 0);
    std::fs::write(fixture.folder.path().join("pins.py"), "").unwrap();
    fixture.analysis.refresh();
    assert_eq!(fixture.snapshot().diagnostics(fixture.module).unwrap().len(), 1);
}
