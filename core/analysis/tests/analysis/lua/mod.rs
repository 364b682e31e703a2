//! Lua's checks and editor features.

mod any_text;
mod checks;
mod editing;
mod edits;
mod rename;

use crate::fixture::Fixture;

/// A project for the ESP8266 whose last file is `init.lua`, unless the text names its files.
fn lua(text: &str) -> Fixture {
    let name = if text.starts_with("#- ") { "" } else { "#- init.lua\n" };
    Fixture::new(&format!("#- board: esp8266\n{name}{text}"))
}
