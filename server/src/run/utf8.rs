//! A program's output as text, when it arrives in pieces that may split a character.

#[derive(Default)]
pub struct Utf8Decoder {
    unfinished: Vec<u8>,
}

impl Utf8Decoder {
    /// Bytes that are not UTF-8 become U+FFFD.
    pub fn decode(&mut self, bytes: &[u8]) -> String {
        if self.unfinished.is_empty()
            && let Ok(text) = str::from_utf8(bytes)
        {
            return text.to_owned();
        }
        let mut bytes = [&self.unfinished, bytes].concat();
        let tail = bytes.utf8_chunks().last().map_or(&[][..], |chunk| chunk.invalid());
        let may_go_on = str::from_utf8(tail).is_err_and(|error| error.error_len().is_none());
        self.unfinished = bytes.split_off(bytes.len() - if may_go_on { tail.len() } else { 0 });
        String::from_utf8_lossy(&bytes).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_of_the_pieces_does_not_matter() {
        let bytes = ["aé日😀".as_bytes(), b"\xff\xe6\x97b\x80"].concat();
        for size in 1..=bytes.len() {
            let mut decoder = Utf8Decoder::default();
            let text: String = bytes.chunks(size).map(|piece| decoder.decode(piece)).collect();
            assert_eq!(text, "aé日😀\u{fffd}\u{fffd}b\u{fffd}");
        }
    }
}
