//! Turns a terminal's bytes into the keys of the line editor.

use crate::value::Res;

pub(super) const CTRL_A: u8 = 1;
pub(super) const CTRL_B: u8 = 2;
pub(crate) const CTRL_C: u8 = 3;
pub(crate) const CTRL_D: u8 = 4;
pub(super) const CTRL_E: u8 = 5;
const CTRL_F: u8 = 6;
const BACKSPACE: u8 = 8;
const CTRL_K: u8 = 11;
const CTRL_N: u8 = 14;
const CTRL_P: u8 = 16;
const CTRL_U: u8 = 21;
const CTRL_W: u8 = 23;
const ESCAPE: u8 = 27;
const DELETE: u8 = 127;

/// No key's sequence has more.
const MOST_PARAMETER_BYTES: usize = 8;

/// A place in the line, seen from the cursor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Place {
    Left,
    Right,
    WordLeft,
    WordRight,
    Start,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Key {
    /// The board takes printable ASCII only.
    Character(u8),
    Enter,
    Tab,
    Backspace,
    Move(Place),
    Erase(Place),
    Older,
    Newer,
    /// One of Ctrl-A to Ctrl-E, which is for the prompt rather than the editor.
    Control(u8),
    Other,
}

/// Decodes the key that starts with `first`, and takes the rest of its bytes from `next`.
pub(super) fn decode(first: u8, line_is_empty: bool, mut next: impl FnMut() -> Res<Option<u8>>) -> Res<Key> {
    Ok(match first {
        b' '..=b'~' => Key::Character(first),
        b'\n' => Key::Enter,
        b'\t' => Key::Tab,
        BACKSPACE | DELETE => Key::Backspace,
        CTRL_C => Key::Control(first),
        CTRL_A..=CTRL_E if line_is_empty => Key::Control(first),
        CTRL_A => Key::Move(Place::Start),
        CTRL_B => Key::Move(Place::Left),
        CTRL_D => Key::Erase(Place::Right),
        CTRL_E => Key::Move(Place::End),
        CTRL_F => Key::Move(Place::Right),
        CTRL_K => Key::Erase(Place::End),
        CTRL_N => Key::Newer,
        CTRL_P => Key::Older,
        CTRL_U => Key::Erase(Place::Start),
        CTRL_W => Key::Erase(Place::WordLeft),
        ESCAPE => match next()? {
            Some(b'[' | b'O') => sequence(next)?,
            Some(b'b') => Key::Move(Place::WordLeft),
            Some(b'f') => Key::Move(Place::WordRight),
            Some(b'd') => Key::Erase(Place::WordRight),
            Some(DELETE) => Key::Erase(Place::WordLeft),
            Some(CTRL_C) => Key::Control(CTRL_C),
            _ => Key::Other,
        },
        _ => Key::Other,
    })
}

fn sequence(mut next: impl FnMut() -> Res<Option<u8>>) -> Res<Key> {
    let mut bytes = Vec::new();
    while let Some(byte) = next()? {
        bytes.push(byte);
        if !matches!(byte, b'0'..=b'9' | b';') || bytes.len() > MOST_PARAMETER_BYTES {
            break;
        }
    }
    Ok(match &bytes[..] {
        b"A" => Key::Older,
        b"B" => Key::Newer,
        b"C" => Key::Move(Place::Right),
        b"D" => Key::Move(Place::Left),
        b"1;5C" => Key::Move(Place::WordRight),
        b"1;5D" => Key::Move(Place::WordLeft),
        b"H" | b"1~" | b"7~" => Key::Move(Place::Start),
        b"F" | b"4~" | b"8~" => Key::Move(Place::End),
        b"3~" => Key::Erase(Place::Right),
        [.., CTRL_C] => Key::Control(CTRL_C),
        _ => Key::Other,
    })
}
