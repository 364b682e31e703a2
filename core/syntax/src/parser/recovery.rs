//! Reporting a syntax error, and going on after it so that one slip gives one error.

use text_size::TextRange;

use super::{Expected, Parser};
use crate::lexer::Fault;
use crate::{DeviceError, MAX_NESTING, SyntaxError, TokenKind as T};

/// More errors than this help nobody.
const MAX_ERRORS: usize = 100;
/// A file with more is not Python. Each may cost a long search for its end, so the rest is left unread.
const MAX_BROKEN_LINES: usize = 300;

#[derive(Default)]
pub(super) struct State {
    /// Why the parser has stopped, at the current token.
    failure: Option<Failure>,
    /// The index of a `Newline` that ends the line although brackets are open.
    pub(super) cut: Option<usize>,
    /// An error has left the block structure in doubt, so what seems misplaced may not be.
    shaken: bool,
    /// The first token of the last line that got an error.
    reported_line: Option<usize>,
    /// No later error can be trusted.
    silenced: bool,
    gave_up: bool,
}

enum Failure {
    Expected(Expected),
    Fault(Fault),
}

/// Where a broken logical line ends.
struct LineEnd {
    /// The index of its `Newline`, or of `End`.
    index: usize,
    /// The index of the innermost bracket that is still open there.
    unclosed: Option<usize>,
}

impl Parser<'_> {
    #[cold]
    pub(super) fn fail(&mut self, expected: Expected) {
        self.stop(Failure::Expected(expected));
    }

    #[cold]
    pub(super) fn fail_with(&mut self, fault: Fault) {
        self.stop(Failure::Fault(fault));
    }

    fn stop(&mut self, failure: Failure) {
        self.recovery.failure.get_or_insert(failure);
        self.kind = T::End;
    }

    #[cold]
    pub(super) fn refuse_nesting(&mut self) {
        if self.recovery.failure.is_none() && !self.recovery.gave_up {
            let range = self.token().range;
            self.errors.push(SyntaxError {
                range,
                message: crate::too_deep(),
                found_at: range.start(),
                device: None,
            });
            self.give_up();
        }
    }

    /// Leaves the file unread from the current line on.
    fn give_up(&mut self) {
        let (start, end) = (self.lexed.tokens[self.line_start].range, self.lexed.tokens.len() - 1);
        self.broken_lines.pop_if(|line| line.end() > start.start());
        self.broken_lines.push(start.cover(self.lexed.tokens[end].range));
        (self.recovery.gave_up, self.recovery.silenced) = (true, true);
        self.go_to(end);
    }

    /// Parses a line, or the header of a clause. After an error, the current token is the line's end.
    #[inline]
    pub(super) fn recovering<R>(&mut self, parse: impl Fn(&mut Self) -> R) -> R {
        let (first, previous_end, checkpoint) = (self.at, self.previous_end, self.nodes.checkpoint());
        let mut result = parse(self);
        let Some(failure) = self.recovery.failure.take() else { return result };
        if self.recovery.gave_up {
            return result;
        }
        let end = self.line_end(first);
        self.report_failure(failure, &end);
        if end.index < self.at {
            // An unclosed bracket has swallowed lines that are statements of their own.
            self.nodes.rewind(&checkpoint);
            self.go_to(first);
            (self.previous_end, self.recovery.cut) = (previous_end, Some(end.index));
            result = parse(self);
            self.recovery.failure = None;
        }
        let tokens = &self.lexed.tokens;
        self.previous_end = self.previous_end.max(tokens[end.index.saturating_sub(1)].range.end());
        let start = tokens[self.line_start].range.start();

        self.broken_lines.push(TextRange::new(start.min(self.previous_end), self.previous_end));
        self.go_to(end.index);
        if self.broken_lines.len() > MAX_BROKEN_LINES {
            self.give_up();
        }
        result
    }

    /// A bracket is unclosed if a line that must be a statement comes before its closer.
    /// The broken line then ends before the first line that looks like a statement.
    #[cold]
    fn line_end(&self, first: usize) -> LineEnd {
        let tokens = &self.lexed.tokens;
        let mut open: Vec<usize> = Vec::new();
        let mut likely_end = None;
        for (index, token) in tokens.iter().enumerate().skip(first) {
            let here = LineEnd { index, unclosed: open.last().copied() };
            match token.kind {
                T::End => break,
                _ if open.len() > MAX_NESTING as usize && likely_end.is_some() => break,
                T::Newline if open.is_empty() => return here,
                T::Newline => {
                    let (before, next) = (tokens[index - 1].kind, self.kind_at(index + 1));
                    let certain = next.is_statement_only() || next == T::End;
                    let opens_block = before == T::Colon && tokens[open[open.len() - 1]].kind != T::OpenBrace;
                    if certain {
                        return likely_end.unwrap_or(here);
                    } else if opens_block || token.value <= self.column && !next.is_closer() {
                        likely_end.get_or_insert(here);
                    }
                }
                kind if kind.closer().is_some() => open.push(index),
                kind if kind.is_closer() => {
                    let matching =
                        open.iter().rev().take(3).position(|&it| tokens[it].kind.closer() == Some(kind));
                    open.truncate(open.len() - matching.map_or(0, |skipped| skipped + 1));
                }
                _ => {}
            }
        }
        likely_end.unwrap_or(LineEnd { index: tokens.len() - 1, unclosed: open.pop() })
    }

    #[cold]
    fn report_failure(&mut self, failure: Failure, end: &LineEnd) {
        let token = *self.token();
        let expected = match failure {
            Failure::Fault(fault) => return self.report(fault.range, fault.message, fault.device),
            Failure::Expected(expected) => expected,
        };
        let fault = (token.kind == T::Invalid).then(|| self.lexed.faults[token.value as usize].clone());
        let device = match &fault {
            Some(fault) if !fault.in_number || expected == Expected::Expression => fault.device.clone(),
            _ => Some(self.device_error()),
        };
        let (range, message) = match (end.unclosed.map(|index| self.lexed.tokens[index]), fault) {
            (Some(opener), _) if end.index < self.at => super::explain::unclosed(opener),
            (_, Some(fault)) => (fault.range, fault.message),
            (opener, None) => self.explain(expected, opener, end.index),
        };
        // Each `case` of a `match` statement would fail in turn.
        if !(self.recovery.shaken && self.is_word(self.line_start, "case")) {
            self.report(range, message, device);
        }
        let is_string = |kind| matches!(kind, T::Str | T::Bytes | T::StringEnd | T::Invalid);
        let mut line = self.lexed.tokens[self.line_start..=self.at].iter();
        self.recovery.silenced |= self.lexed.quotes_unpaired && line.any(|token| is_string(token.kind));
    }

    fn report(&mut self, range: TextRange, message: String, device: Option<DeviceError>) {
        let state = &mut self.recovery;
        let repeats = state.reported_line.replace(self.line_start) == Some(self.line_start);
        state.shaken = true;
        if !repeats && !state.silenced && self.errors.len() < MAX_ERRORS {
            let device = device.filter(|_| self.errors.is_empty());
            self.errors.push(SyntaxError { range, message, found_at: self.token().range.start(), device });
        }
    }

    /// What the board says when it cannot accept the current token.
    fn device_error(&self) -> DeviceError {
        let line = self.token().line;
        if self.token().kind == T::Newline && self.dedents_unevenly() {
            DeviceError::new("IndentationError", "unindent doesn't match any outer indent level", line)
        } else if self.at == self.line_start && self.is_overindented() {
            DeviceError::new("IndentationError", "unexpected indent", line)
        } else {
            DeviceError::syntax("invalid syntax", line)
        }
    }

    /// The indentation of the innermost open block.
    pub(super) fn indent(&self) -> u32 {
        self.indents.last().copied().unwrap_or(0)
    }

    pub(super) fn is_overindented(&self) -> bool {
        self.column > self.indent()
    }

    /// Whether the line after the current `Newline` lines up with no open block.
    fn dedents_unevenly(&self) -> bool {
        let column = self.token().value;
        column < self.indent() && !self.indents.contains(&column)
    }

    /// Moves past the `Newline`, if the current token is one.
    #[inline]
    pub(super) fn next_line(&mut self) {
        if self.kind != T::Newline {
            return;
        }
        let uneven = self.dedents_unevenly().then(|| self.device_error());
        self.column = self.token().value;
        self.go_to(self.at + 1);
        self.line_start = self.at;
        if uneven.is_some() && !self.recovery.shaken {
            let message = "this line's indentation matches no enclosing block";
            self.report(self.indentation(), self.with_tab_hint(message), uneven);
        }
    }

    #[inline]
    pub(super) fn check_indentation(&mut self) {
        if self.is_overindented() && self.kind != T::Newline {
            if !self.recovery.shaken {
                let message = self.with_tab_hint("this line is indented, but no block starts before it");
                self.report(self.indentation(), message, Some(self.device_error()));
            }
        } else if self.recovery.shaken && self.recovery.reported_line != Some(self.line_start) {
            let is_clause = matches!(self.kind, T::Elif | T::Else | T::Except | T::Finally);
            let fresh_start = matches!(self.kind, T::Def | T::Class) || self.column == 0 && !is_clause;
            self.recovery.shaken = !(fresh_start && self.column == self.indent());
        }
    }

    /// Reports that the current line cannot come next.
    #[cold]
    pub(super) fn misplaced(&mut self, message: &str) {
        if !self.recovery.shaken {
            let at_end = self.kind == T::End;
            let range = if at_end { TextRange::empty(self.previous_end) } else { self.token().range };
            let fault = (self.kind == T::Invalid).then(|| &self.lexed.faults[self.token().value as usize]);
            let device = match fault.filter(|fault| !fault.in_number && self.column == self.indent()) {
                Some(fault) => fault.device.clone(),
                None => Some(self.device_error()),
            };
            self.report(range, message.to_owned(), device);
        }
    }

    #[cold]
    pub(super) fn missing_block(&mut self, keyword: T) {
        self.misplaced(&format!("expected an indented block after `{}`", keyword.text().unwrap_or("def")));
    }

    #[cold]
    pub(super) fn stray_clause(&mut self) {
        let owner = if matches!(self.kind, T::Elif | T::Else) { "if" } else { "try" };
        let keyword = self.kind.text().unwrap_or_default();
        self.misplaced(&format!("this `{keyword}` has no `{owner}` to belong to at its indentation"));
        self.recovery.reported_line = Some(self.line_start);
    }

    /// Leaves the rest of a stray clause's line unread.
    pub(super) fn skip_header(&mut self) {
        self.fail(Expected::Token(T::Colon));
    }
}
