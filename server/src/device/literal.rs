//! Writes names and contents as Python literals of printable ASCII, so that neither the board's compiler nor
//! its raw REPL can take any of them for an instruction.

pub fn bytes(bytes: &[u8]) -> String {
    format!("b'{}'", bytes.escape_ascii())
}

pub fn text(text: &str) -> String {
    let escaped = text.chars().map(|it| match u8::try_from(it) {
        Ok(byte) if byte.is_ascii() => byte.escape_ascii().to_string(),
        _ => format!("\\U{:08x}", u32::from(it)),
    });
    format!("'{}'", escaped.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_and_control_keys_are_escaped() {
        assert_eq!(text("a'\\\n\x04é"), r"'a\'\\\n\x04\U000000e9'");
        assert_eq!(bytes(b"'\x03\xff1"), r"b'\'\x03\xff1'");
    }
}
