//! A field that one of the firmware's tables or objects does not have.

use ferrule_boards::lua::{ESP32, ESP8266, STANDARD};
use rustc_hash::FxHashSet;

use super::{Context, with_meant};
use crate::diagnostic::{Diagnostic, Severity};
use crate::lua::infer::Value;

pub const CODE: &str = "unknown-field";

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (script, inference) = (cx.script, &cx.inference);
    let owner_of = |prefix| inference.prefix(script, prefix).api_owner();
    let extended: FxHashSet<_> =
        script.facts.indexed.iter().filter(|it| it.1).filter_map(|it| owner_of(it.0)).collect();
    let mut missing = Vec::new();
    for field in script.facts.field_uses.iter().filter(|it| !it.is_write) {
        let (owner, name) = (inference.prefix(script, field.owner), script.tree.text(field.token));
        if let Some(listed @ (path, true)) = owner.api_owner()
            && !name.is_empty()
            && !extended.contains(&listed)
            && inference.member(script, owner, name).is_none()
        {
            missing.push((field.token, owner, path, name));
        }
    }
    let tested = missing.iter().filter(|it| script.facts.tested.contains(&it.0));
    let tested: FxHashSet<_> = tested.map(|&(_, _, path, name)| (path, name)).collect();
    let asks_version = script.tree.symbols.find("_VERSION").is_some();
    let firmware_with =
        |path, name| [&*STANDARD, &*ESP8266, &*ESP32].into_iter().find(|it| it.get(path, name).is_some());
    let asks_firmware = tested.iter().any(|&(path, name)| firmware_with(path, name).is_some());
    for (token, owner, path, name) in missing {
        let severity = match tested.contains(&(path, name)) {
            true => Severity::Hint,
            // The line may be for another Lua.
            false if asks_version && STANDARD.get("", path).is_some() => Severity::Info,
            false if asks_firmware && firmware_with(path, name).is_some() => Severity::Info,
            false => cx.severity_of_nil(token),
        };
        let what = if matches!(owner, Value::Of(_)) {
            format!("a {path} has no method")
        } else {
            format!("`{path}` has no field")
        };
        let message = format!("{what} `{name}` in {}", script.api.title);
        let diagnostic = Diagnostic::new(severity, CODE, script.range(token), message);
        found.push(match (path, name) {
            ("table", "unpack") => diagnostic.with_help("use the global `unpack`".to_owned()),
            ("table", "pack") => diagnostic.with_help("write `{n = select(\"#\", ...), ...}`".to_owned()),
            ("tmr", _) if script.api.get("Timer", name).is_some() => {
                diagnostic.with_help(format!("numbered timers are gone: use `tmr.create():{name}(…)`"))
            }
            _ if let Some(other) = firmware_with(path, name) => {
                diagnostic.with_help(format!("{} has it", other.title))
            }
            _ if let Some(meant) = cx.closest(name, || script.api.members(path).map(|it| it.name)) => {
                with_meant(diagnostic, meant)
            }
            _ => diagnostic,
        });
    }
}
