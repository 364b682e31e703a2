//! Explains an exception such as `name 'print' isn't defined`, where the name holds a byte-order mark
//! or another character that its writer did not mean.

use ferrule_syntax::{Lookalike, Options};

/// The first such character in the script that is also in the exception's `message`.
pub fn behind(message: &str, source: &[u8]) -> Option<Lookalike> {
    if message.is_ascii() {
        return None;
    }
    let parse = || ferrule_syntax::parse(source, Options::default()).lookalikes;
    let lookalikes = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(ferrule_syntax::STACK_BYTES);
        thread.spawn_scoped(scope, parse).ok()?.join().ok()
    })?;
    lookalikes.into_iter().find(|lookalike| {
        let bytes = &source[std::ops::Range::<usize>::from(lookalike.range)];
        str::from_utf8(bytes).is_ok_and(|character| message.contains(character))
    })
}
