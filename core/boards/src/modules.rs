//! The modules in a firmware, read in place from a file in `data/`.
//!
//! After a line of description, each module there is a blank line, `[name] kind`, and its public names.

/// Decides whether a file of the same name is imported in the module's place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// Wins over any file.
    BuiltIn,
    /// Built in, and loses to any file. With a `u` before its name it always wins.
    Extensible,
    /// Python code in the firmware. It loses to a file beside the script, and wins over one in `lib/`.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module {
    pub name: &'static str,
    pub kind: ModuleKind,
    members: &'static str,
}

impl Module {
    /// The names that do not start with an underscore.
    pub fn members(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.members.split_ascii_whitespace()
    }
}

pub(crate) fn parse(data: &'static str) -> impl Iterator<Item = Module> {
    data.split('[').skip(1).filter_map(|section| {
        let (name, rest) = section.split_once("] ")?;
        let (kind, members) = rest.split_once(['\r', '\n'])?;
        let kind = match kind {
            "built-in" => ModuleKind::BuiltIn,
            "extensible" => ModuleKind::Extensible,
            "frozen" => ModuleKind::Frozen,
            _ => return None,
        };
        Some(Module { name, kind, members })
    })
}

#[cfg(test)]
mod tests {
    use crate::{BOARDS, ModuleKind, PICO};

    #[test]
    fn every_section_is_well_formed() {
        for board in BOARDS {
            assert_eq!(board.modules().count(), board.module_data.matches('[').count(), "{}", board.name);
        }
    }

    #[test]
    fn builtins_are_those_that_the_firmware_lists() {
        for board in BOARDS {
            let listed: Vec<_> = board.module("builtins").unwrap().members().collect();
            let described = board.builtins.iter().map(|it| it.name).filter(|name| !name.starts_with('_'));
            assert_eq!(described.collect::<Vec<_>>(), listed, "{}", board.name);
        }
    }

    #[test]
    fn only_extensible_modules_have_a_u_name() {
        let time = PICO.module("utime").unwrap();
        assert_eq!((time.name, time.kind), ("time", ModuleKind::BuiltIn));
        assert!(time.members().any(|name| name == "ticks_ms"));
        assert_eq!(PICO.module("usys").unwrap().name, "sys");
        assert_eq!(PICO.module("umath"), None);
    }
}
