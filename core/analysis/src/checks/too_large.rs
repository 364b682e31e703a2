//! ## `too-large`
//!
//! A file that the board probably cannot compile: the compiler holds the whole parsed file in the heap, and
//! raises `MemoryError` if it does not fit. An info. Upload the `.mpy` file that `ferrule build` makes, or
//! split the file.
//!
//! The estimate is 14 bytes for each token, plus the strings of more than 10 bytes. For a Pico the limit is
//! near 2,000 lines of dense code. It is for an empty heap, so a smaller file can fail once a program has
//! taken its share.

use ferrule_syntax::{TextRange, TokenKind};

use super::Context;
use super::board_title;
use crate::diagnostic::{Diagnostic, Severity};

pub const CODE: &str = "too-large";

/// From the least heap in which a 32-bit build of MicroPython's compiler took files of 1,000 to 17,000 tokens.
const BYTES_PER_TOKEN: usize = 14;

/// Shorter strings are interned, and so stored once.
const MAX_INTERNED_BYTES: usize = 10;

pub fn check(cx: &Context<'_>, found: &mut Vec<Diagnostic>) {
    let (tree, board) = (cx.code.tree, cx.code.board);
    let strings = tree.tokens.iter().filter(|it| matches!(it.kind, TokenKind::Str | TokenKind::Bytes));
    let lengths = strings.map(|it| tree.symbols.bytes(it.symbol()).len());
    let needed =
        tree.tokens.len() * BYTES_PER_TOKEN + lengths.filter(|&it| it > MAX_INTERNED_BYTES).sum::<usize>();
    if needed > board.heap_bytes as usize {
        let (needed, heap) = (needed / 1024, board.heap_bytes / 1024);
        let message = format!(
            "compiling this file takes about {needed} KiB, and the {}'s heap has {heap} KiB",
            board_title(board)
        );
        let help = "upload it as .mpy, which `ferrule build` makes".to_owned();
        found.push(Diagnostic::new(Severity::Info, CODE, TextRange::default(), message).with_help(help));
    }
}
