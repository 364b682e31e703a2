//! Reads a source file. Its bytes are kept as they are, since that is how the board sees them.

use std::fs;
use std::io::{self, Read};
use std::path::Path;

use ferrule_syntax::MAX_SOURCE_BYTES;

/// Stops soon after the limit, so that even an endless device gets a quick answer.
pub fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let file = fs::File::open(path)?;
    let size = file.metadata()?.len();
    if size > MAX_SOURCE_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > MAX_SOURCE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

fn too_large() -> io::Error {
    let message = format!("it is larger than the limit of {} MiB for a source file", MAX_SOURCE_BYTES >> 20);
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}

/// The source as text with the same offsets: each byte that is not UTF-8 becomes a `?`.
pub fn displayable(source: &[u8]) -> String {
    let mut text = String::with_capacity(source.len());
    for chunk in source.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    text
}
