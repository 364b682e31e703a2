use ferrule_analysis::Diagnostic;

use super::lua;

/// Each diagnostic, as its text, severity and code. A quiet one has no severity.
fn found(project: &str) -> String {
    let fixture = lua(project);
    let all = fixture.snapshot().diagnostics(fixture.module).unwrap();
    let severity =
        |it: &Diagnostic| if it.is_quiet { "quiet".to_owned() } else { format!("{:?}", it.severity) };
    Vec::from_iter(all.iter().map(|it| format!("{} {} {}", &fixture.text[it.range], severity(it), it.code)))
        .join(", ")
}

fn expect(cases: &[(&str, &str)]) {
    cases.iter().for_each(|(project, expected)| assert_eq!(found(project), *expected, "{project}"));
}

#[test]
fn an_undefined_global_is_as_severe_as_it_is_certain() {
    expect(&[
        ("prnt(x)", "prnt Error undefined-global, x Warning undefined-global"),
        ("if x then x() end", "x Hint undefined-global, x quiet undefined-global"),
        ("#- lib.lua\nfunction f() end\n#- init.lua\nf()", "f quiet undefined-global"),
        ("dofile('secrets.lua') print(SSID)", "SSID Info undefined-global"),
        ("#- a.lua\n_G[...] = 1\n#- init.lua\nprint(require('a'), x)", "x Info undefined-global"),
        ("f()\nfunction f() end", "f Error undefined-global, f Hint accidental-global"),
        ("_G.n = 1 print(n, gpio.HIGH, u8g2.anything)", "n quiet global-use"),
        ("#- board: pico\n#- a.lua\ngpio.write(os.time())", "gpio Error undefined-global"),
        ("print(x) -- ferrule: ignore[undefined-global]\n-- ferrule: ignore\nprint(y)", ""),
        ("goto done\nprint(1)", "goto Error syntax"),
    ]);
}

#[test]
fn a_forgotten_local_is_told_from_shared_state() {
    expect(&[
        ("return function() n = 1 return n end", "n Warning accidental-global, n quiet global-use"),
        (
            "return function() n = 1 end, function() return n end",
            "n Info accidental-global, n quiet global-use",
        ),
        (
            "n = 0 return function() n = n + 1 end",
            "n Hint accidental-global, n quiet global-use, n quiet global-use",
        ),
        ("#- b.lua\nprint(n)\n#- a.lua\nreturn function() n = 1 end", "n Hint accidental-global"),
        ("#- b.lua\nprint(n)\n#- a.lua\nn = 1", "n quiet accidental-global"),
        (
            "#- b.lua\nreturn function() n = 2 return n end\n#- a.lua\nreturn function() n = 1 end",
            "n Warning accidental-global",
        ),
        ("return function() NO_RESTART = true end", "NO_RESTART Info accidental-global"),
        ("local function _f()\nn = 1", "function Error syntax, n Hint accidental-global"),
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
        (
            "_G.t = tmr.create() _G.t = tmr.create() t:strat()",
            "t quiet global-use, strat Error unknown-field",
        ),
        ("#- b.lua\nt = {}\n#- a.lua\n_G.t = tmr.create() t:own()", "t quiet global-use"),
        ("net.createServer():listen(80, function(c) c:sned(1) end)", "sned Error unknown-field"),
        ("if wifi.mode then wifi.start() end", "mode Hint unknown-field, start Info unknown-field"),
        ("return package.loaders or package.searchers", "searchers Hint unknown-field"),
        ("return unpack or table.unpack", "unpack Hint unknown-field"),
        ("local t = tmr.create() t = {} t:other() return function(gpio) gpio.x() end", ""),
    ]);
}

#[test]
fn a_typo_shows_even_where_nil_is_allowed_for() {
    expect(&[
        ("local ready = 1 if raedy then print(ready) end", "raedy Warning undefined-global"),
        ("#- b.lua\nconnected = 1\n#- a.lua\nif conected then end", "conected Warning undefined-global"),
        ("dofile('secrets.lua') gpoi.write(1, 0)", "gpoi Warning undefined-global"),
        ("local debugging = DEBUGGING or 1 print(debugging)", "DEBUGGING Hint undefined-global"),
        ("local sensor1 = 1 print(sensor2 or sensor1)", "sensor2 Hint undefined-global"),
    ]);
}

#[test]
fn globals_may_come_by_other_ways() {
    let project = |other: &str| format!("#- {other}\n#- a.lua\nbmp.read()");
    for other in [
        "b.lua\nlocal G = _ENV or getfenv() G.bmp = {}",
        "b.lua\n_G['bmp'] = {}",
        "bmp.lua\nlocal name = ... _G[name] = {}",
        "b.lua\nmodule('bmp')",
        ".luacheckrc\nread_globals = {'bmp'}",
        ".luacheckrc\nstds.board = {globals = {bmp = {}}}",
    ] {
        expect(&[(&project(other), "bmp quiet undefined-global")]);
    }
    expect(&[
        (&project(".luacheckrc\nnot_globals = {'bmp'}"), "bmp Error undefined-global"),
        (
            "-- luacheck: read globals a, not globals b\na() b()",
            "a quiet undefined-global, b Error undefined-global",
        ),
        (
            "describe('a', function() it() ti() end)",
            "describe quiet undefined-global, it quiet undefined-global, ti Error undefined-global",
        ),
        (
            "#- board: pico\n#- a.lua\ntmr.now() tmr.now()",
            "tmr Error undefined-global, tmr quiet undefined-global",
        ),
    ]);
}

#[test]
fn a_dot_and_a_colon_are_not_confused() {
    let class =
        "#- m.lua\nlocal M = {}\nfunction M:on() self.x = 1 end\nfunction M:new() end\nreturn M\n#- a.lua\n";
    expect(&[
        ("local t = tmr.create() t.start() t.start(t) t.stop(...)", ".start Error dot-or-colon"),
        ("local c = net.createConnection() c.send(c:getaddr() .. 1)", ".send Error dot-or-colon"),
        ("local f = file.open('a') f.close()", ".close Info dot-or-colon"),
        ("gpio:write(1, 0) tmr:create()", ":write Warning dot-or-colon"),
        (
            "local s = 'a' print(s.upper(), s.upper(s), s.rep('b', 2), s.char(65))",
            ".upper Warning dot-or-colon",
        ),
        (&format!("{class}local m = require('m') m.on() m.on(m) m.new() m:on()"), ".on Warning dot-or-colon"),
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
        ("tmr.create().stop()", "tmr.create():stop()"),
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
