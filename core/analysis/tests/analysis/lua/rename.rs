use super::lua;

/// The lines that change, or the refusal.
fn rename(project: &str, name: &str) -> String {
    let fixture = lua(project);
    match fixture.snapshot().rename(fixture.module, fixture.cursor, name, fixture.files()).unwrap() {
        Ok(places) => Vec::from_iter(places.iter().map(|it| fixture.place(it.source, it.range))).join(" "),
        Err(refusal) => refusal.0,
    }
}

#[test]
fn every_use_is_renamed() {
    for (project, expected) in [
        ("local a$0 = 1\ndo local a = 2 end\nreturn a", "init:1 init:3"),
        ("local M = {}\nM.pins = {a$0 = 1}\nprint(M.pins.a)\nreturn M", "init:2 init:3"),
        ("local M = {}\nfunction M.f$0() end\nfunction M:g(t) t.h() end\nM:g(M)", "init:2"),
        ("local b = 1\nlocal a$0 = b\nreturn a", "init:2 init:3"),
        ("#- x.lua\nfunction f() end\n#- y.py\nf = 1\n#- init.lua\nf$0()\n_G.f()", "init:1 init:2 x:1"),
        (
            "#- m.lua\nlocal M = {}\nfunction M.f() end\nreturn M\n#- init.lua\nrequire('m').f$0()",
            "init:1 m:2",
        ),
    ] {
        assert_eq!(rename(project, "b"), expected, "{project}");
    }
}

#[test]
fn what_could_change_the_program_is_refused() {
    for (project, name, reason) in [
        ("local a$0 = 1", "end", "cannot be a name"),
        ("local a$0 = 1 print(a)", "print", "already means"),
        ("local a$0 = 1 do local b print(a) end", "b", "already means"),
        ("a$0 = 1 local b print(a)", "b", "already means"),
        ("a$0 = 1", "gpio", "firmware"),
        ("gpio.wr$0ite()", "b", "firmware"),
        ("function t:m() return se$0lf end", "b", "Lua itself"),
        ("a$0 = 1 print(_G['a'])", "b", "also a string"),
        ("function f$0() end loadstring('f()')()", "b", "also a string"),
        (
            "#- a.lua\nreturn function(m) m.f() end\n#- m.lua\nmodule(...) function f$0() end",
            "b",
            "may or may not",
        ),
        ("local c = {ss$0id = 1} wifi.sta.config(c)", "b", "passes the table on"),
        ("local t = {} t.c = {a$0 = 1} sjson.encode(t)", "b", "passes the table on"),
        ("return function(t) t.c = {a$0 = 1} end", "b", "passes the table on"),
        ("local t = {} t[1] = {a$0 = 1} sjson.encode(t)", "b", "passes the table on"),
        ("serve(function() return {a$0 = 1} end)", "b", "passes the table on"),
        ("local M = {} function M.f$0(t) return pairs(t) end M.f(M)", "b", "passes the table on"),
        ("local t = {a$0 = 1} return function(x) return x.a end", "b", "may or may not"),
        ("local a$0 = = 1", "b", "syntax error"),
    ] {
        let outcome = rename(project, name);
        assert!(outcome.contains(reason), "{project}: {outcome}");
    }
}
