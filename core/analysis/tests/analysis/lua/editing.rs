use ferrule_analysis::{NameRole, Symbol};
use text_size::{TextRange, TextSize};

use super::lua;

const LED: &str = "#- lib/led.lua
local Led = {}
Led.__index = Led
-- Makes one.
function Led.new(pin) return setmetatable({pin = pin}, Led) end
function Led:blink(times, ms) print(self.pin) end
return Led
#- setup.lua
function connect() end
#- init.lua
";

#[test]
fn definitions_are_found_across_files() {
    for (text, expected) in [
        ("local Led = require('led') Led.ne$0w(1)", "led:4"),
        ("dofile('lib/led.lc').new(1):bli$0nk()", "led:5"),
        ("print(require('led').new(1).pi$0n)", "led:4"),
        ("require('le$0d')", "led:1"),
        ("conn$0ect()", "setup:1"),
        ("local a\nlocal a = 1\nreturn function() return a$0 end", "init:2"),
    ] {
        let fixture = lua(&format!("{LED}{text}"));
        let found = fixture.snapshot().definition(fixture.module, fixture.cursor).unwrap().expect(text);
        assert_eq!(fixture.place(found.source, found.range), expected, "{text}");
    }
}

#[test]
fn a_global_table_is_one_whichever_files_fill_it() {
    for (others, expected) in [
        ("#- a.lua\nApp = {}\n#- b.lua\nfunction App.go() end", "b:1"),
        ("#- a.lua\nApp = App or {}\n#- b.lua\nApp = App or {}\nApp.go = print", "b:2"),
        ("#- App.lua\nmodule(...)\nfunction go() end", "App:2"),
        ("#- App.lua\nlocal M = {go = print}\n_G[...] = M\nreturn M", "App:1"),
    ] {
        let fixture = lua(&format!("{others}\n#- init.lua\nApp.$0go()"));
        let (snapshot, module, at) = (fixture.snapshot(), fixture.module, fixture.cursor);
        let place = |source, range| fixture.place(source, range);
        let found = snapshot.definition(module, at).unwrap().expect(others);
        assert_eq!(place(found.source, found.range), expected);
        let found = snapshot.references(module, at, fixture.files()).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| place(it.source, it.range))), ["init:1", expected]);
        let offered = snapshot.completions(module, at, &|_| Vec::new()).unwrap().items;
        assert_eq!(Vec::from_iter(offered.iter().map(|it| &it.label)), ["go"]);
    }
}

#[test]
fn references_leave_out_namesakes() {
    let fixture =
        lua(&format!("{LED}local other = {{blink = 1}}\nrequire('led').new(1):bl$0ink(other.blink)"));
    let found = fixture.snapshot().references(fixture.module, fixture.cursor, fixture.files()).unwrap();
    assert_eq!(
        Vec::from_iter(found.iter().map(|it| fixture.place(it.source, it.range))),
        ["init:2", "led:5"]
    );
}

#[test]
fn hover_shows_a_signature_and_its_comment() {
    for (text, signature, comment) in [
        ("require('led').n$0ew()", "function Led.new(pin)", Some("Makes one.\n\nIn lib/led.lua")),
        ("require('led'):bl$0ink()", "function Led:blink(times, ms)", Some("In lib/led.lua")),
        ("local PIN = -1 -- None.\nprint(P$0IN)", "local PIN = -1", Some("None.")),
        ("print(1) -- Not above.\nlocal P$0IN = 4", "local PIN = 4", None),
        ("local t$0 = tmr.create()", "local t: Timer", None),
        ("gpio.re$0ad(1)", "gpio.read(pin) -> number", Some("A pin's level: 0 or 1.")),
    ] {
        let fixture = lua(&format!("{LED}{text}"));
        let found = fixture.snapshot().hover(fixture.module, fixture.cursor).unwrap().unwrap().description;
        assert_eq!((found.signature.as_str(), found.docstring.as_deref()), (signature, comment));
    }
}

#[test]
fn completion_suits_the_place() {
    for (text, offered, withheld) in [
        ("gpio.$0", "OUTPUT", "print"),
        ("if a then\n  tmr.create():$0\nend", "alarm", "create"),
        ("print(wifi.sta.co$0", "config", "setmode"),
        ("local s = 'a'\ns:$0\nprint(s)", "upper", "print"),
        ("local led = require('led').new(1)\nled:$0", "blink", "__index"),
        ("do local gone end local here\npr$0", "here", "gone"),
        ("function f(pin)\n  $0\nend", "pin", "os"),
        ("net.createServer():listen(80, function(c) c:$0 end)", "send", "listen"),
        ("local M = {n = 1, f = function(self) self.$0 end}", "n", "print"),
        ("local M = {n = 1}\nM.f = function(self) self.$0 end", "n", "print"),
        ("local ok, m = pcall(require, 'led')\nm.$0", "new", "print"),
        ("local t = {timer = nil}\nt.timer = tmr.create()\nt.timer:$0", "alarm", "create"),
        ("local function got(c) c:$0 end\nnet.createConnection():on('receive', got)", "send", "listen"),
        ("local C = setmetatable({}, {__call = function() return {n = 1} end})\nC().$0", "n", "__call"),
        ("con$0", "connect", "Led"),
        ("require('$0')", "led", "init"),
    ] {
        let fixture = lua(&format!("{LED}{text}"));
        let found = fixture.snapshot().completions(fixture.module, fixture.cursor, &|_| Vec::new()).unwrap();
        let has = |label| found.items.iter().any(|it| it.label == label);
        assert!(has(offered) && !has(withheld), "{text}: {found:?}");
    }
    for text in ["-- gpio.$0", "print('gp$0')", "x = 1.$0", "local a, b$0"] {
        let fixture = lua(text);
        assert_eq!(
            fixture.snapshot().completions(fixture.module, fixture.cursor, &|_| Vec::new()).unwrap().items,
            []
        );
    }
}

#[test]
fn signature_help_follows_the_argument() {
    for (text, expected) in [
        ("gpio.mode(f(1, 2), $0", Some("mode")),
        ("gpio.mode({1, 2$0})", Some("pin")),
        ("require('led').new(1):blink(1, $0)", Some("ms")),
        ("('%d'):format(1, 2, $0)", Some("...")),
        ("tmr.create():alarm(1, 0, function() $0 end)", None),
    ] {
        let fixture = lua(&format!("{LED}{text}"));
        let form = fixture
            .snapshot()
            .signature_help(fixture.module, fixture.cursor)
            .unwrap()
            .map(|mut it| it.forms.remove(0));
        assert_eq!(
            form.as_ref().map(|it| &it.label[it.parameters[it.active.unwrap()].clone()]),
            expected,
            "{text}"
        );
    }
}

#[test]
fn structure_comes_from_the_tree() {
    let fixture = lua(
        "-- a\n-- b\nlocal M = {\n  on = function() end,\n}\nfunction M:run(n)\n  local function step() end\n  gpio.write(n)\nend",
    );
    let (snapshot, module) = (fixture.snapshot(), fixture.module);
    fn outline(symbols: &[Symbol]) -> String {
        symbols.iter().map(|it| format!("{}[{}]", it.name, outline(&it.children))).collect()
    }
    assert_eq!(outline(&snapshot.symbols(module).unwrap()), "M[on[]]M:run[step[]]");
    let folds = snapshot.folds(module).unwrap();
    assert_eq!(
        Vec::from_iter(folds.iter().map(|it| (it.first_line, it.last_line))),
        [(0, 1), (2, 3), (5, 7)]
    );
    let colours = snapshot.colours(module, TextRange::up_to(TextSize::of(&fixture.text))).unwrap();
    use NameRole::*;
    let roles = [Variable, Function, Variable, Method, Parameter, Function, Module, Function, Parameter];
    assert_eq!(Vec::from_iter(colours.iter().map(|it| it.role)), roles);
}
