//! ## `bad-ignore`
//!
//! A `# ferrule:` comment that silences nothing, because its form or one of its codes is wrong. A warning.
//!
//! ```python
//! import ssd1306  # ferrule: ignore[unresolved]
//! ```
//!
//! Name the check by its whole code:
//!
//! ```python
//! import ssd1306  # ferrule: ignore[unresolved-import]
//! ```

use std::ops::Range;

use ferrule_syntax::{LineIndex, TextRange, TextSize};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{fixes, suggestions};
use crate::code::Code;
use crate::diagnostic::Diagnostic;

pub const CODE: &str = "bad-ignore";

/// What flake8 and ruff call the checks that they have too.
const FLAKE8_CODES: &[(&str, &str)] = &[
    ("F401", super::unused_name::CODE),
    ("F821", super::undefined_name::CODE),
    ("F823", super::unbound_local::CODE),
    ("F841", super::unused_name::CODE),
];

/// The code of a check that can be silenced. The error says why `name` is not one.
pub fn ignorable_code(name: &str) -> Result<&'static str, String> {
    if super::compiler_errors::CODES.contains(&name) {
        return Err(format!("`{name}` cannot be ignored, because the board refuses such a file"));
    }
    super::ignorable_codes().find(|&code| code == name).ok_or_else(|| match likely_code(name) {
        Some(code) => format!("unknown check `{name}`: did you mean `{code}`?"),
        None => format!(
            "unknown check `{name}`: the checks are {}",
            Vec::from_iter(super::ignorable_codes()).join(", ")
        ),
    })
}

fn likely_code(name: &str) -> Option<&'static str> {
    let starts_so = || super::ignorable_codes().find(|code| name.len() > 3 && code.starts_with(name));
    suggestions::closest(name, super::ignorable_codes()).or_else(starts_so)
}

/// Drops the diagnostics that comments silence, and adds those about the comments.
pub fn apply(code: &Code<'_>, found: &mut Vec<Diagnostic>) {
    let next_token = |offset| {
        let tokens = &code.tree.tokens;
        let mut later = tokens[tokens.partition_point(|it| it.range.start() < offset)..].iter();
        later.find(|it| it.kind != ferrule_syntax::TokenKind::Newline).map(|it| it.range.start())
    };
    apply_comments(code.source, &code.tree.comments, "#", next_token, found);
}

/// The same in any language, whose comments start with `marker`.
pub fn apply_comments(
    source: &[u8],
    comments: &[TextRange],
    marker: &str,
    next_token: impl Fn(TextSize) -> Option<TextSize>,
    found: &mut Vec<Diagnostic>,
) {
    let mut directives = Vec::new();
    for &comment in comments {
        let bytes = &source[Range::from(comment)];
        // Most comments can be neither `ferrule:` nor `noqa`.
        if memchr::memchr3(b':', b'q', b'Q', bytes).is_none() {
            continue;
        }
        let text = crate::displayable(bytes);
        let mut start = comment.start();
        for text in text.split(marker) {
            directives.extend(Reader { text, start }.directive(found).map(|it| (comment, it)));
            start += TextSize::of(text) + TextSize::of(marker);
        }
    }
    if directives.is_empty() {
        return;
    }

    let lines = LineIndex::new(source);
    let mut silenced: FxHashMap<Option<u32>, FxHashSet<&str>> = FxHashMap::default();
    for (comment, Directive { reach, codes }) in directives {
        let line = match reach {
            Reach::File => None,
            Reach::NextLineIfAlone if fixes::margin(source, comment.start()).is_some() => {
                Some(lines.line(next_token(comment.end()).unwrap_or(comment.end())))
            }
            Reach::Line | Reach::NextLineIfAlone => Some(lines.line(comment.start())),
        };
        silenced.entry(line).or_default().extend(codes);
    }
    found.retain(|it| {
        let places = [None, Some(lines.line(it.range.start())), Some(lines.line(it.range.end()))];
        !places.iter().filter_map(|place| silenced.get(place)).any(|codes| codes.contains(it.code))
    });
}

struct Directive {
    reach: Reach,
    codes: Vec<&'static str>,
}

enum Reach {
    Line,
    NextLineIfAlone,
    File,
}

/// The part of a comment after its marker.
struct Reader<'a> {
    text: &'a str,
    start: TextSize,
}

impl Reader<'_> {
    fn directive(&self, found: &mut Vec<Diagnostic>) -> Option<Directive> {
        let text = self.text.trim();
        if text.get(..4).is_some_and(|it| it.eq_ignore_ascii_case("noqa")) {
            return noqa(&text[4..]).map(|codes| Directive { reach: Reach::Line, codes });
        }
        let command = text.strip_prefix("ferrule")?.trim_start().strip_prefix(':')?.trim_start();
        let word = command.split(|it: char| !it.is_ascii_alphabetic() && it != '-').next()?;
        let reach = match word {
            "ignore" => Some(Reach::NextLineIfAlone),
            "ignore-file" => Some(Reach::File),
            _ => None,
        };
        let rest = command[word.len()..].trim_start();
        let list = rest.strip_prefix('[').and_then(|it| it.split_once(']')).map(|(list, _)| list);
        let codes = match list {
            Some(list) if reach.is_some() => {
                Some(words(list).filter_map(|it| self.code(it, found)).collect())
            }
            _ => rest.is_empty().then(every_code),
        };
        let directive = reach.zip(codes).map(|(reach, codes)| Directive { reach, codes });
        if directive.is_none() {
            let message = "this is not a comment that Ferrule knows".to_owned();
            let help = "write `ferrule: ignore[code]` or `ferrule: ignore-file[code]`".to_owned();
            found.push(Diagnostic::warning(CODE, self.range_of(text), message).with_help(help));
        }
        directive
    }

    fn code(&self, name: &str, found: &mut Vec<Diagnostic>) -> Option<&'static str> {
        let range = self.range_of(name);
        let fix = || likely_code(name).map(|code| fixes::change_to(range, code));
        let complain = |message| found.push(Diagnostic::warning(CODE, range, message).with_fixes(fix()));
        ignorable_code(name).map_err(complain).ok()
    }

    fn range_of(&self, part: &str) -> TextRange {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        TextRange::at(self.start + TextSize::new(offset as u32), TextSize::of(part))
    }
}

/// Codes that are not ours belong to other tools.
fn noqa(rest: &str) -> Option<Vec<&'static str>> {
    let Some(list) = rest.trim_start().strip_prefix(':') else {
        return rest.chars().next().is_none_or(char::is_whitespace).then(every_code);
    };
    let ours = |word| {
        let renamed = FLAKE8_CODES.iter().find(|(theirs, _)| *theirs == word).map(|&(_, code)| code);
        renamed.or_else(|| super::ignorable_codes().find(|&code| code == word))
    };
    Some(words(list).filter_map(ours).collect())
}

fn every_code() -> Vec<&'static str> {
    super::ignorable_codes().collect()
}

fn words(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', ' ', '\t']).filter(|word| !word.is_empty())
}
