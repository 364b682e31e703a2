//! Shows on stderr how far a file has come.

use std::io::{self, IsTerminal, Write};

/// A percentage on a terminal's last line, which is gone when this is dropped.
pub struct Progress {
    total_bytes: u64,
    on_terminal: bool,
}

impl Progress {
    /// Names the file, which is number `index` from 0 of `count`.
    pub fn begin(index: usize, count: usize, path: &str, total_bytes: u64) -> Self {
        super::tell(&format!("[{}/{count}] {path} ({total_bytes} bytes)", index + 1));
        Self { total_bytes, on_terminal: io::stderr().is_terminal() }
    }

    pub fn show(&self, done_bytes: usize) {
        self.draw(&format!("{}%", (done_bytes as u64 * 100 / self.total_bytes.max(1)).min(100)));
    }

    fn draw(&self, text: &str) {
        if self.on_terminal {
            // With stderr closed there is nobody left to tell.
            let _ = write!(io::stderr(), "{text:>4}\r");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.draw("");
    }
}
