//! The line editor of the prompt and of `input()`. It redraws with the bytes that the board sends.

use std::collections::VecDeque;
use std::io::Write;
use std::ops::Range;

use super::complete::Completion;
use super::keys::{self, Key, Place};
use crate::value::Res;
use crate::vm::Vm;

pub(super) const INDENT: &[u8] = b"    ";
const HISTORY_LINES: usize = 50;
/// Beyond this many, a cursor movement is as short as backspaces.
const MOST_BACKSPACES: usize = 4;
const ERASE_TO_END: &[u8] = b"\x1b[K";

/// The lines that were entered, the newest first.
#[derive(Clone, Default)]
pub(crate) struct History(VecDeque<Vec<u8>>);

impl History {
    fn add(&mut self, line: &[u8]) {
        if !line.is_empty() && self.0.front().is_none_or(|newest| newest != line) {
            self.0.truncate(HISTORY_LINES - 1);
            self.0.push_front(line.to_vec());
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Enter,
    /// Ctrl-C, or on an empty line any of Ctrl-A to Ctrl-E.
    Control(u8),
    /// With nothing on the line. Otherwise the end of the input counts as Enter.
    EndOfInput,
}

/// The default is a line for `input()`.
#[derive(Default)]
pub(crate) struct Line {
    prompt: Vec<u8>,
    at_prompt: bool,
    is_continuation: bool,
    /// The levels that the editor is to type, or `None` once the user has begun to type their own.
    indent: Option<usize>,
    text: Vec<u8>,
    cursor: usize,
    /// How many lines back in the history the text is from.
    age: usize,
    /// What the terminal has yet to be sent.
    drawn: Vec<u8>,
}

impl Line {
    pub(super) fn first(prompt: Vec<u8>) -> Self {
        Self { prompt, at_prompt: true, indent: Some(0), ..Self::default() }
    }

    pub(super) fn next(self, prompt: Vec<u8>, indent: usize) -> Self {
        Self { is_continuation: true, indent: self.indent.and(Some(indent)), ..Self::first(prompt) }
    }

    pub(crate) fn text(&self) -> &[u8] {
        &self.text
    }

    fn position(&self, place: Place) -> usize {
        let (before, after) = self.text.split_at(self.cursor);
        match place {
            Place::Left => self.cursor.saturating_sub(1),
            Place::Right => (self.cursor + 1).min(self.text.len()),
            Place::WordLeft => self.cursor - past_word(before.iter().rev()),
            Place::WordRight => self.cursor + past_word(after.iter()),
            Place::Start => 0,
            Place::End => self.text.len(),
        }
    }

    fn move_to(&mut self, target: usize) {
        match self.cursor.checked_sub(target) {
            None => self.drawn.extend_from_slice(&self.text[self.cursor..target]),
            Some(steps @ ..=MOST_BACKSPACES) => self.drawn.extend(std::iter::repeat_n(b'\x08', steps)),
            Some(steps) => _ = write!(self.drawn, "\x1b[{steps}D"),
        }
        self.cursor = target;
    }

    /// Leaves the cursor after the new text.
    fn replace(&mut self, range: Range<usize>, new: &[u8]) {
        if range.is_empty() && new.is_empty() {
            return;
        }
        self.move_to(range.start);
        if new.len() < range.len() {
            self.drawn.extend_from_slice(ERASE_TO_END);
        }
        self.text.splice(range.clone(), new.iter().copied());
        self.move_to(self.text.len());
        self.move_to(range.start + new.len());
    }

    fn insert(&mut self, new: &[u8]) {
        self.replace(self.cursor..self.cursor, new);
    }

    /// Within the indentation, this takes a whole level.
    fn backspace(&mut self) {
        let in_indent =
            self.cursor >= INDENT.len() && self.text[..self.cursor].iter().all(|&byte| byte == b' ');
        let count = if in_indent { INDENT.len() } else { 1 };
        self.replace(self.cursor.saturating_sub(count)..self.cursor, b"");
    }

    fn recall(&mut self, history: &History, age: usize) {
        if age != self.age && age <= history.0.len() {
            self.age = age;
            self.replace(0..self.text.len(), age.checked_sub(1).map_or(&[], |place| &history.0[place]));
        }
    }

    fn follows_space(&self) -> bool {
        self.text[..self.cursor].last().map_or(self.is_continuation, |&byte| byte == b' ')
    }
}

/// How many bytes lead to the far end of the next word.
fn past_word<'a>(bytes: impl Iterator<Item = &'a u8> + Clone) -> usize {
    let gap = bytes.clone().take_while(|byte| !byte.is_ascii_alphanumeric()).count();
    gap + bytes.skip(gap).take_while(|byte| byte.is_ascii_alphanumeric()).count()
}

impl Vm {
    /// Shows the line's prompt and takes keys until one ends it.
    pub(crate) fn edit_line(&mut self, line: &mut Line) -> Res<Ending> {
        // A host that echoes has its own editor, and would show nothing of what this one does.
        let edits = !self.host.echoes_input();
        self.say(&line.prompt);
        line.insert(&INDENT.repeat(line.indent.filter(|_| edits).unwrap_or(0)));
        let mut just_indented = !line.text.is_empty();
        loop {
            self.echo(&line.drawn);
            line.drawn.clear();
            self.check_typed_length(line.text.len())?;
            let key = match self.key_byte(line.at_prompt)? {
                Some(first) => keys::decode(first, line.text.is_empty(), || self.key_byte(line.at_prompt))?,
                None if line.text.is_empty() => return Ok(Ending::EndOfInput),
                None => Key::Enter,
            };
            match key {
                Key::Enter => break,
                Key::Control(byte) => return Ok(Ending::Control(byte)),
                // Text that brings its own indentation: the last level stands for what was typed.
                Key::Tab if just_indented => line.indent = None,
                Key::Character(b' ') if just_indented => {
                    line.indent = None;
                    line.move_to(line.cursor + 1 - INDENT.len());
                    line.text.truncate(line.cursor);
                }
                Key::Character(byte) => line.insert(&[byte]),
                Key::Backspace => line.backspace(),
                Key::Tab if (edits || line.at_prompt) && line.follows_space() => line.insert(INDENT),
                _ if !edits => {}
                Key::Tab => self.complete_line(line)?,
                Key::Move(place) => line.move_to(line.position(place)),
                Key::Erase(place) => {
                    let other = line.position(place);
                    line.replace(other.min(line.cursor)..other.max(line.cursor), b"");
                }
                Key::Older => line.recall(&self.modules.console.history, line.age + 1),
                Key::Newer => line.recall(&self.modules.console.history, line.age.saturating_sub(1)),
                Key::Other => {}
            }
            just_indented = false;
        }
        self.echo(b"\n");
        self.modules.console.history.add(&line.text);
        Ok(Ending::Enter)
    }

    fn complete_line(&mut self, line: &mut Line) -> Res<()> {
        match self.scoped(|vm| vm.completion_of(&line.text[..line.cursor]))? {
            Completion::Rest(rest) => line.insert(&rest),
            Completion::Choices(table) => {
                line.drawn.extend([&table[..], &line.prompt, &line.text].concat());
                let cursor = std::mem::replace(&mut line.cursor, line.text.len());
                line.move_to(cursor);
            }
        }
        Ok(())
    }
}
