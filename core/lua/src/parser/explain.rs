//! Puts each error in luac's words and in ours. Ours name the habits of other languages and of later Luas.

use ferrule_syntax::Lookalike;
use text_size::TextRange;

use super::{Opener, Parser};
use crate::MAX_NESTING;
use crate::ast::{Span, Tree};
use crate::error::{Stage, past_limit};
use crate::token::{TokenId, TokenKind as T};

#[derive(Clone, Copy)]
pub enum Problem {
    Expected(T),
    Unclosed(Opener),
    /// A keyword that ends a block, where none is open.
    Stray,
    /// A statement after this `return` or `break`.
    AfterLast(Option<Opener>, TokenId),
    NoStatement,
    NoExpression,
    NoParameter,
    NoArguments,
    NoAssignment(Span),
    NoPlace(Span),
    ForKind,
    Ambiguous,
    NoLoop,
    NoVararg,
    TooDeep,
    TooManyTargets(u32),
}

impl Problem {
    pub fn stage(self) -> Stage {
        match self {
            Self::NoLoop | Self::NoVararg | Self::TooManyTargets(_) => Stage::Compile,
            _ => Stage::Grammar,
        }
    }
}

pub struct Explained {
    pub range: TextRange,
    pub explanation: String,
    pub replacement: Option<String>,
}

fn say(range: TextRange, explanation: impl Into<String>) -> Explained {
    Explained { range, explanation: explanation.into(), replacement: None }
}

impl Explained {
    fn instead(self, replacement: impl Into<String>) -> Self {
        Self { replacement: Some(replacement.into()), ..self }
    }
}

const BITWISE: &str = "Lua 5.1 has no bitwise operators: NodeMCU has them as functions, in `bit`";
const NO_GOTO: &str = "Lua 5.1 has no `goto` or labels, which came with 5.2";

/// Longer ones first, with what to say and what to write.
const OPERATORS: &[(&str, &str, Option<&str>)] = &[
    ("===", "Lua compares with `==`", Some("==")),
    ("!==", "Lua writes \"not equal\" as `~=`", Some("~=")),
    ("!=", "Lua writes \"not equal\" as `~=`", Some("~=")),
    ("<>", "Lua writes \"not equal\" as `~=`", Some("~=")),
    ("&&", "Lua writes `&&` as `and`", Some("and")),
    ("||", "Lua writes `||` as `or`", Some("or")),
    ("**", "Lua writes a power with `^`", Some("^")),
    ("//", "Lua 5.1 has no `//`: divide with `math.floor(a / b)`, and start a comment with `--`", None),
    ("/*", "Lua writes a comment as `--[[ … ]]`", None),
    ("::", NO_GOTO, None),
    ("++", "Lua has no `++`: write `x = x + 1`", None),
    ("<const>", "Lua 5.1 has no `<const>`, which came with 5.4", Some("")),
    ("<close>", "Lua 5.1 has no `<close>`, which came with 5.4", None),
    ("<<", BITWISE, None),
    (">>", BITWISE, None),
    ("!", "Lua writes `!` as `not`", Some("not")),
    ("&", BITWISE, None),
    ("|", BITWISE, None),
    ("~", BITWISE, None),
    ("?", "Lua has no `?:`: write `test and a or b`", None),
];

/// Words that start a statement elsewhere.
const WORDS: &[(&str, &str, Option<&str>)] = &[
    ("goto", NO_GOTO, None),
    ("continue", "Lua has no `continue`: put the rest of the loop's body in an `if`", None),
    ("elif", "Lua writes `elif` as `elseif`", Some("elseif")),
    ("elsif", "Lua writes `elsif` as `elseif`", Some("elseif")),
    ("endif", "Lua ends every block with `end`", Some("end")),
    ("def", "Lua writes `def` as `function`", Some("function")),
    ("var", "Lua declares a variable with `local`", Some("local")),
    ("let", "Lua declares a variable with `local`", Some("local")),
    ("const", "Lua declares a variable with `local`", Some("local")),
    ("import", "Lua loads a module with `local name = require(\"name\")`", None),
    ("from", "Lua loads a module with `local name = require(\"name\")`", None),
    ("pass", "Lua has no `pass`: a block may be empty", Some("")),
];

impl Parser<'_> {
    pub(super) fn luac_text(&self, problem: Problem) -> Vec<u8> {
        let expected = |kind: T| format!("'{}' expected", kind.text());
        let text = match problem {
            Problem::TooDeep => return "chunk has too many syntax levels".into(),
            Problem::TooManyTargets(limit) => {
                return past_limit(self.function.line, limit, "variables in assignment").into();
            }
            Problem::Unclosed(it) | Problem::AfterLast(Some(it), _) if it.line != self.token().line => {
                let opening = self.tree.token(it.token).kind.text();
                format!("{} (to close '{opening}' at line {})", expected(it.closer), it.line)
            }
            Problem::Unclosed(it) | Problem::AfterLast(Some(it), _) => expected(it.closer),
            Problem::Stray | Problem::AfterLast(None, _) => expected(T::Eof),
            Problem::Expected(kind) => expected(kind),
            Problem::NoAssignment(_) => expected(T::Assign),
            Problem::NoStatement | Problem::NoExpression => "unexpected symbol".into(),
            Problem::NoParameter => "<name> or '...' expected".into(),
            Problem::NoArguments => "function arguments expected".into(),
            Problem::NoPlace(_) => "syntax error".into(),
            Problem::ForKind => "'=' or 'in' expected".into(),
            Problem::Ambiguous => "ambiguous syntax (function call x new statement)".into(),
            Problem::NoLoop => "no loop to break".into(),
            Problem::NoVararg => "cannot use '...' outside a vararg function".into(),
        };
        [text.into_bytes(), self.tree.near(self.source, self.at)].concat()
    }

    pub(super) fn explain(&self, problem: Problem) -> Explained {
        if problem.stage() == Stage::Grammar
            && !matches!(problem, Problem::TooDeep)
            && let Some(explained) = self.foreign_operator().or_else(|| self.foreign_character())
        {
            return explained;
        }
        let (here, kind) = (self.token().range, self.kind());
        let before = self.previous();
        // What is missing at the end of a line is shown there, and not on the next.
        let gap =
            if self.at > 0 && (self.token().starts_line || kind == T::Eof) { before.range } else { here };
        match problem {
            Problem::Expected(T::Name) | Problem::NoParameter if kind.is_keyword() && gap == here => {
                say(here, format!("`{}` is a keyword, so it cannot be a name", kind.text()))
            }
            Problem::Expected(T::Name) => say(gap, format!("expected a name after `{}`", before.kind.text())),
            Problem::Expected(T::Then | T::Do) if kind == T::Assign => {
                say(here, "`=` assigns: compare with `==`").instead("==")
            }
            Problem::Expected(wanted @ (T::Then | T::Do)) if matches!(kind, T::Then | T::Do) => {
                say(here, format!("expected `{}`, not `{}`", wanted.text(), kind.text()))
                    .instead(wanted.text())
            }
            Problem::Expected(wanted @ (T::Then | T::Do)) if gap != here => {
                let end = TextRange::empty(gap.end());
                say(end, format!("expected `{}` here", wanted.text())).instead(format!(" {}", wanted.text()))
            }
            Problem::Expected(T::RParen) if kind == T::Assign => {
                say(here, "a parameter cannot have a default: write `x = x or default` in the body")
            }
            Problem::Expected(wanted) => say(gap, format!("expected `{}`", wanted.text())),
            Problem::Unclosed(opener) => self.unclosed(opener),
            Problem::Stray => say(here, format!("this `{}` has no block to close", kind.text())),
            Problem::AfterLast(_, last) => {
                let word = self.tree.token(last).kind.text();
                say(
                    here,
                    format!(
                        "nothing can follow `{word}` in its block: add an `end`, or write `do {word} end`"
                    ),
                )
            }
            Problem::NoStatement => match kind {
                T::Hash => say(here, "Lua starts a comment with `--`").instead("--"),
                T::Semicolon => say(here, "in Lua 5.1, a `;` can only follow a statement").instead(""),
                T::Assign if before.kind == T::RParen => say(here, "a call cannot be assigned to"),
                T::Colon | T::Dot if before.kind == T::String => {
                    say(here, "put the string in parentheses to index it")
                }
                T::RParen | T::RBrace | T::RBracket => {
                    say(here, format!("this `{}` closes nothing", kind.text()))
                }
                _ => say(here, "a statement cannot start with this"),
            },
            Problem::NoExpression if kind == T::LBracket => {
                say(here, "Lua writes a list in braces: `{1, 2}`")
            }
            Problem::NoExpression => say(gap, format!("expected a value after `{}`", before.kind.text())),
            Problem::NoParameter => say(gap, "expected a parameter's name, or `...`"),
            Problem::NoArguments if before.starts_line => {
                let colon = self.tree.token(self.at.saturating_sub(2)).range;
                say(colon, "`:` calls a method: a block starts with `then` or `do`")
            }
            Problem::NoArguments => {
                say(before.range, "a method needs arguments: add `()`, or use `.` to get the function")
            }
            Problem::NoAssignment(span) => self.no_assignment(span),
            Problem::NoPlace(span) => {
                say(self.tree.range(span), "this is neither a call nor something to assign to")
            }
            Problem::ForKind => say(gap, "expected `=` or `in`"),
            Problem::Ambiguous => {
                say(here, "this `(` could call the line before: join the lines, or end that one with `;`")
            }
            Problem::NoLoop => say(before.range, "`break` is not inside a loop"),
            Problem::NoVararg => say(here, "this function has no `...` among its parameters"),
            Problem::TooDeep if before.kind == T::Concat => say(
                here,
                format!(
                    "each `..` is a level of nesting, and the limit is {MAX_NESTING}: use `table.concat`"
                ),
            ),
            Problem::TooDeep => {
                say(here, format!("the code nests deeper than the limit of {MAX_NESTING} levels"))
            }
            Problem::TooManyTargets(_) => say(before.range, "this assigns to too many variables at once"),
        }
    }

    fn unclosed(&self, opener: Opener) -> Explained {
        let (here, kind) = (self.token().range, self.kind());
        let never_closed = |token: TokenId| {
            let token = self.tree.token(token);
            say(
                token.range,
                format!("this `{}` is never closed with `{}`", token.kind.text(), opener.closer.text()),
            )
        };
        if opener.closer.is_keyword() {
            return match self.misaligned.filter(|&it| it > opener.token).unwrap_or(opener.token) {
                token
                    if token > opener.token
                        && self.tree.token(token - 1).kind == T::Else
                        && !self.tree.token(token).starts_line =>
                {
                    let both = self.tree.range(Span { start: token - 1, end: token + 1 });
                    say(both, "`else if` needs an `end` of its own: write `elseif`").instead("elseif")
                }
                token => never_closed(token),
            };
        }
        match (self.closer_ahead(opener), kind, opener.closer) {
            (None, ..) => never_closed(opener.token),
            (_, T::Assign, T::RParen) => {
                say(here, "`=` cannot be used here: compare with `==`, or pass a table `{name = value}`")
            }
            (_, T::Colon | T::Assign, T::RBrace) => {
                say(here, "a table's field is `name = value` or `[key] = value`")
            }
            _ if kind.starts_expression() => {
                say(TextRange::empty(self.previous().range.end()), "expected `,` here").instead(",")
            }
            _ => say(here, format!("expected `,` or `{}`", opener.closer.text())),
        }
    }

    fn no_assignment(&self, span: Span) -> Explained {
        let text = |span| String::from_utf8_lossy(&self.source[std::ops::Range::from(self.tree.range(span))]);
        let (range, kind, next) = (self.tree.range(span), self.kind(), self.tree.token(self.at + 1));
        let word = self.written(span.start);
        if let Some(&(_, explanation, replacement)) = WORDS.iter().find(|it| it.0.as_bytes() == word) {
            let range = self.tree.token(span.start).range;
            return Explained { replacement: replacement.map(Into::into), ..say(range, explanation) };
        }
        let is_operator =
            matches!(kind, T::Plus | T::Minus | T::Star | T::Slash | T::Percent | T::Caret | T::Concat);
        if is_operator && next.kind == T::Assign {
            let operator = kind.text();
            let explained = say(
                self.token().range.cover(next.range),
                format!("Lua has no `{operator}=`: write `x = x {operator} y`"),
            );
            // With more on the right than one token, precedence might change the meaning.
            let after = self.tree.token(self.at + 3);
            let is_simple = after.kind.ends_block()
                || after.starts_line && (after.kind == T::Name || after.kind.starts_statement());
            return if is_simple {
                explained.instead(format!("= {} {operator}", text(span)))
            } else {
                explained
            };
        }
        match kind {
            T::Equal => say(self.token().range, "`==` compares: assign with `=`").instead("="),
            _ => say(range, "this does nothing by itself: a statement is an assignment or a call"),
        }
    }

    /// One that the current token is a part of.
    fn foreign_operator(&self) -> Option<Explained> {
        let (here, before) = (self.token().range, self.previous().range);
        let starts = [(before.end() == here.start()).then_some(before.start()), Some(here.start())];
        starts.into_iter().flatten().find_map(|start| {
            let rest = &self.source[start.into()..];
            let &(text, explanation, replacement) =
                OPERATORS.iter().find(|it| rest.starts_with(it.0.as_bytes()))?;
            let range = TextRange::at(start, text_size::TextSize::of(text));
            // A word must not run into its neighbours.
            let pad = |at: Option<usize>, word: &str| {
                let touches =
                    at.and_then(|at| self.source.get(at)).is_some_and(|it| !b" \t\r\n(".contains(it));
                if touches && word.starts_with(char::is_alphabetic) { " " } else { "" }
            };
            let replacement = replacement.map(|word| {
                [pad(usize::from(start).checked_sub(1), word), word, pad(Some(range.end().into()), word)]
                    .concat()
            });
            (range.end() > here.start() && self.kind() != T::NotEqual)
                .then(|| Explained { replacement, ..say(range, explanation) })
        })
    }

    fn foreign_character(&self) -> Option<Explained> {
        (self.kind() == T::Unknown).then_some(())?;
        let here = self.token().range;
        let character = str::from_utf8(self.written(self.at)).ok().and_then(|it| it.chars().next());
        Some(match (character, character.and_then(|it| Lookalike::of(it, here.start().into()))) {
            (Some('\u{feff}'), _) => {
                say(here, "Lua 5.1 cannot read a byte-order mark: save the file as UTF-8 without BOM")
                    .instead("")
            }
            (_, Some(lookalike)) => say(here, lookalike.message).instead(lookalike.replacement),
            (Some(it), _) if it.is_ascii_graphic() => {
                say(here, "Lua has no use for this character outside a string")
            }
            (Some(it), _) if it.is_control() => {
                say(here, "this is an invisible control character: remove it").instead("")
            }
            _ => say(here, "outside strings and comments, Lua takes only ASCII"),
        })
    }
}

/// One error says more than many, for a file that is not text as Lua knows it.
pub fn blame_encoding(source: &[u8], tree: &mut Tree) {
    if let Some(first) = tree.errors.first_mut()
        && let Some(explanation) = ferrule_syntax::not_plain_text(source, "Lua", "Lua")
    {
        (first.range, first.explanation, first.replacement) = (TextRange::default(), explanation, None);
        tree.errors.truncate(1);
        tree.abandoned = true;
    }
}
