//! Which language a file is in.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    Lua,
}

impl Language {
    /// For a file that was named: all but Lua's are Python.
    pub fn of(path: &Path) -> Self {
        Self::by_extension(path).unwrap_or(Self::Python)
    }

    /// For a file that was found in a folder.
    pub fn by_extension(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Python, Self::Lua].into_iter().find(|it| extension.eq_ignore_ascii_case(it.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Python => "py",
            Self::Lua => "lua",
        }
    }

    /// As editors and Markdown name it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::Lua => "lua",
        }
    }
}
