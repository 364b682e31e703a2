//! The queue of words between the processor and a state machine.

const MAX_DEPTH: usize = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fifo {
    /// The oldest first.
    words: [u32; MAX_DEPTH],
    level: usize,
    depth: usize,
}

impl Fifo {
    pub(super) fn new(depth: usize) -> Self {
        Self { depth, ..Self::default() }
    }

    pub fn level(&self) -> usize {
        self.level
    }

    pub fn is_full(&self) -> bool {
        self.level == self.depth
    }

    /// False if there is no room.
    pub(super) fn push(&mut self, word: u32) -> bool {
        let has_room = !self.is_full();
        if has_room {
            self.words[self.level] = word;
            self.level += 1;
        }
        has_room
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        self.level = self.level.checked_sub(1)?;
        let word = self.words[0];
        self.words.copy_within(1.., 0);
        Some(word)
    }
}
