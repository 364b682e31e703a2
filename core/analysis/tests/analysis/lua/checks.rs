use super::lua;

/// Each diagnostic, as its text, severity and code.
fn found(project: &str) -> String {
    let fixture = lua(project);
    let all = fixture.snapshot().diagnostics(fixture.module).unwrap();
    Vec::from_iter(all.iter().map(|it| format!("{} {:?} {}", &fixture.text[it.range], it.severity, it.code)))
        .join(", ")
}

fn expect(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(project, expected)| assert_eq!(found(project), *expected, "{project}"));
}

#[test]
fn an_undefined_global_is_as_severe_as_it_is_certain() {
    expect(&[
        ("prnt(x)", "prnt Error undefined-global, x Warning undefined-global"),
        ("if x then x() end", "x Hint undefined-global, x Hint undefined-global"),
        ("#- lib.lua\nfunction f() end\n#- init.lua\nf()", "f Hint undefined-global"),
        ("dofile('secrets.lua') print(SSID)", "SSID Info undefined-global"),
        ("#- a.lua\n_G[...] = 1\n#- init.lua\nprint(require('a'), x)", "x Info undefined-global"),
        ("f()\nfunction f() end", "f Error undefined-global, f Hint accidental-global"),
        ("_G.n = 1 print(n, gpio.HIGH, u8g2.anything)", "n Hint global-use"),
        ("#- board: pico\n#- a.lua\ngpio.write(os.time())", "gpio Error undefined-global"),
        ("print(x) -- ferrule: ignore[undefined-global]\n-- ferrule: ignore\nprint(y)", ""),
        ("goto done\nprint(1)", "goto Error syntax"),
    ]);
}

#[test]
fn a_forgotten_local_is_told_from_shared_state() {
    expect(&[
        ("return function() n = 1 return n end", "n Warning accidental-global, n Hint global-use"),
        (
            "return function() n = 1 end, function() return n end",
            "n Info accidental-global, n Hint global-use",
        ),
        (
            "n = 0 return function() n = n + 1 end",
            "n Hint accidental-global, n Hint global-use, n Hint global-use",
        ),
        ("#- b.lua\nprint(n)\n#- a.lua\nreturn function() n = 1 end", "n Hint accidental-global"),
    ]);
}

#[test]
fn fields_are_those_of_the_board() {
    expect(&[
        ("gpio.config({})", "config Error unknown-field"),
        ("#- board: esp32\n#- a.lua\ngpio.config({dir = gpio.OUTPUT})", "OUTPUT Warning unknown-field"),
        (
            "local t = tmr.create() t:strat() wifi.sta.conect()",
            "strat Error unknown-field, conect Error unknown-field",
        ),
        ("print(('a'):trim())", "trim Error unknown-field"),
        ("function string.trim(s) end print(('a'):trim(), string.trim)", ""),
        ("#- b.lua\nfunction table.keys() end\n#- a.lua\ntable.keys()", ""),
        ("return unpack or table.unpack", "unpack Hint unknown-field"),
        ("local t = tmr.create() t = {} t:other() return function(gpio) gpio.x() end", ""),
    ]);
}

#[test]
fn tidiness_gets_hints() {
    expect(&[
        ("local a, _b = 1, 2 return function(unused) end", "a Hint unused-name"),
        ("local a = 1 do local a = a print(a) end", "a Hint shadowed-local"),
        ("print('\\x41', [[\\x41]], '\\\\x41')", "\\x41 Warning newer-escape"),
    ]);
}

#[test]
fn fixes_put_it_right() {
    for (source, fixed) in [
        ("gpio.wirte(1, 0)", "gpio.write(1, 0)"),
        ("print(True)", "print(true)"),
        ("print('\\x41')", "print('\\065')"),
        ("return function() n = 1 return n end", "return function() local n = 1 return n end"),
        ("function f() f() end", "local function f() f() end"),
    ] {
        let fixture = lua(source);
        let edit =
            fixture.snapshot().diagnostics(fixture.module).unwrap().remove(0).fixes.remove(0).edits.remove(0);
        let mut text = source.to_owned();
        text.replace_range(std::ops::Range::<usize>::from(edit.range), &edit.text);
        assert_eq!((text.as_str(), found(&text).as_str()), (fixed, ""));
    }
    let fixture = lua("return function(a) if a then n = 1 end return n end");
    assert_eq!(fixture.snapshot().diagnostics(fixture.module).unwrap()[0].fixes, []);
}
