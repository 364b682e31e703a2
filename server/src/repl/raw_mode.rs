//! Makes the terminal pass each key on as bytes, unechoed, Ctrl-C too. A line feed still starts a new line.

pub use system::RawMode;

#[cfg(unix)]
mod system {
    use std::io;

    use rustix::termios::{OptionalActions, Termios, tcgetattr, tcsetattr};

    /// Holds the settings to go back to.
    #[derive(Clone)]
    pub struct RawMode(Termios);

    impl RawMode {
        pub fn enter() -> io::Result<Self> {
            let before = tcgetattr(io::stdin())?;
            let mut raw = before.clone();
            raw.make_raw();
            raw.output_modes = before.output_modes;
            tcsetattr(io::stdin(), OptionalActions::Now, &raw)?;
            Ok(Self(before))
        }

        pub fn leave(&self) {
            // This fails only if the terminal is gone.
            let _ = tcsetattr(io::stdin(), OptionalActions::Now, &self.0);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use crossterm_winapi::{ConsoleMode, Handle};

    const PROCESSED_INPUT: u32 = 0x1;
    const LINE_INPUT: u32 = 0x2;
    const ECHO_INPUT: u32 = 0x4;
    const VIRTUAL_TERMINAL_INPUT: u32 = 0x200;

    /// Holds the settings to go back to.
    #[derive(Clone)]
    pub struct RawMode(u32);

    fn console() -> io::Result<ConsoleMode> {
        Handle::current_in_handle().map(ConsoleMode::from)
    }

    impl RawMode {
        pub fn enter() -> io::Result<Self> {
            anstyle_query::windows::enable_ansi_colors();
            let console = console()?;
            let before = console.mode()?;
            console
                .set_mode(before & !(PROCESSED_INPUT | LINE_INPUT | ECHO_INPUT) | VIRTUAL_TERMINAL_INPUT)?;
            Ok(Self(before))
        }

        pub fn leave(&self) {
            // This fails only if the terminal is gone.
            let _ = console().and_then(|console| console.set_mode(self.0));
        }
    }
}
