//! Which 16-byte blocks of the heap are taken. Like the board's, the allocator takes the lowest run
//! that fits, so a program fragments its heap here as it does there.

use std::ops::Range;

pub(crate) const BLOCK_BYTES: u32 = 16;

const FREE: u8 = 0;
pub(crate) const HEAD: u8 = 1;
const TAIL: u8 = 2;
const MARK: u8 = 4;

/// A large heap is collected once this much is used, which keeps a small program in the host's cache.
const FIRST_WINDOW: usize = (512 << 10) / BLOCK_BYTES as usize;
/// The window widens to this many times the live blocks, so that collection costs linear time.
const WINDOW_PER_LIVE_BLOCK: usize = 3;

const SIZE_CLASSES: usize = 32;

/// Runs of up to 8 blocks have a class each, and longer ones share a class for each power of two.
fn size_class(count: usize) -> usize {
    if count < 8 { count - 1 } else { count.ilog2() as usize + 4 }
}

const SHORTEST_IN_CLASS: [u32; SIZE_CLASSES] = {
    let mut lengths = [0; SIZE_CLASSES];
    let mut class = 0;
    while class < SIZE_CLASSES {
        lengths[class] = if class < 7 { class as u32 + 1 } else { 1 << (class - 4) };
        class += 1;
    }
    lengths
};

/// Looks at the nearest states itself, where a free block mostly is.
#[inline(always)]
fn first_free(states: &[u8]) -> Option<usize> {
    const ONES: u64 = u64::from_le_bytes([1; 8]);
    let nearest = states.first_chunk().map_or(ONES, |&nearest| u64::from_le_bytes(nearest));
    match !(nearest | nearest >> 1) & ONES {
        0 => memchr::memchr(FREE, states),
        free => Some(free.trailing_zeros() as usize / 8),
    }
}

#[derive(Clone)]
pub(crate) struct Blocks {
    /// One state for each block of the window: the part of the heap that is in use so far.
    states: Vec<u8>,
    total: usize,
    /// For each size class, no free run of its shortest length starts below this.
    lowest: [u32; SIZE_CLASSES],
    /// How many blocks were ever given back, and how many collected.
    pub(super) released: u64,
    pub(super) swept: u64,
}

impl Blocks {
    /// For machine code that does what `take_next` does: where the block that it tries is noted.
    pub(super) const NEXT: usize = std::mem::offset_of!(Self, lowest);

    /// The host's address of the states, and their number. Both hold until the window widens.
    #[inline(always)]
    pub(super) fn expose_states(&mut self) -> (usize, u32) {
        (self.states.as_mut_ptr().expose_provenance(), self.states.len() as u32)
    }

    /// Whether even one block needs a collection.
    pub(crate) fn is_full(&self) -> bool {
        self.states.get(self.lowest[0] as usize..).and_then(first_free).is_none()
    }

    pub(crate) fn new(total: usize) -> Self {
        Self {
            states: vec![FREE; total.min(FIRST_WINDOW)],
            total,
            lowest: [0; SIZE_CLASSES],
            released: 0,
            swept: 0,
        }
    }

    pub(crate) fn total(&self) -> usize {
        self.total
    }

    pub(crate) fn used(&self) -> usize {
        self.states.iter().filter(|&&state| state != FREE).count()
    }

    pub(crate) fn allocation_count(&self) -> usize {
        memchr::memchr_iter(HEAD, &self.states).count()
    }

    pub(crate) fn allocations(&self) -> impl Iterator<Item = Range<usize>> {
        memchr::memchr_iter(HEAD, &self.states)
            .filter_map(|start| Some(start..start + self.length(start as u32)?))
    }

    /// The length of the longest run of free blocks.
    pub(crate) fn longest_free(&self) -> usize {
        let mut runs = self.states.rsplit(|&state| state != FREE).map(<[u8]>::len);
        let last = runs.next().unwrap_or(0) + self.total - self.states.len();
        runs.fold(last, usize::max)
    }

    /// Takes the lowest free block, if it is where the last one was found.
    #[inline(always)]
    pub(crate) fn take_next(&mut self) -> Option<u32> {
        let block = self.lowest[0];
        let state = self.states.get_mut(block as usize).filter(|state| **state == FREE)?;
        *state = HEAD;
        self.lowest[0] = block + 1;
        Some(block)
    }

    #[inline]
    pub(crate) fn take(&mut self, count: usize) -> Option<u32> {
        let class = size_class(count);
        let shortest = *SHORTEST_IN_CLASS.get(class)? as usize;
        let mut start = self.lowest[class].max(self.lowest[0]) as usize;
        let mut passed_over = None;
        loop {
            start += first_free(self.states.get(start..)?)?;
            let run = self.states.get_mut(start..start + count)?;
            let Some(free) = run.iter().position(|&state| state != FREE) else {
                match run {
                    [head] => *head = HEAD,
                    [head, tail] => (*head, *tail) = (HEAD, TAIL),
                    _ => {
                        run.fill(TAIL);
                        run[0] = HEAD;
                    }
                }
                if self.lowest[0] == start as u32 {
                    self.lowest[0] += count as u32;
                }
                self.lowest[class] = passed_over.unwrap_or(start + count) as u32;
                return Some(start as u32);
            };
            if free >= shortest {
                passed_over.get_or_insert(start);
            }
            start += free;
        }
    }

    /// The length of the allocation that starts at `block`, or `None` if none does.
    #[inline]
    pub(crate) fn length(&self, block: u32) -> Option<usize> {
        let (&head, rest) = self.states.get(block as usize..)?.split_first()?;
        (head == HEAD).then(|| 1 + rest.iter().take_while(|&&state| state == TAIL).count())
    }

    /// Lengthens an allocation over `blocks`, which follow it, if they are free.
    pub(crate) fn extend(&mut self, blocks: Range<usize>) -> bool {
        let run = self.states.get_mut(blocks).filter(|run| run.iter().all(|&state| state == FREE));
        run.map(|run| run.fill(TAIL)).is_some()
    }

    #[inline]
    pub(crate) fn release(&mut self, blocks: Range<usize>) {
        for (lowest, shortest) in self.lowest.iter_mut().zip(SHORTEST_IN_CLASS) {
            *lowest = (*lowest as i32).min((blocks.start as i32 + 1 - shortest as i32).max(0)) as u32;
        }
        self.released += blocks.len() as u64;
        self.states[blocks].fill(FREE);
    }

    /// Marks the allocation that starts at `block` and gives its length, unless it is marked already.
    #[inline]
    pub(crate) fn mark(&mut self, block: u32) -> Option<usize> {
        let (head, rest) = self.states.get_mut(block as usize..)?.split_first_mut()?;
        if *head != HEAD {
            return None;
        }
        *head |= MARK;
        Some(1 + rest.iter_mut().take_while(|state| **state == TAIL).map(|state| *state |= MARK).count())
    }

    /// Frees what is not marked.
    pub(crate) fn sweep(&mut self) {
        let mut live = 0;
        // In pieces whose count fits a byte, which lets the loop use wide instructions.
        for piece in self.states.chunks_mut(128) {
            let (mut marked, mut taken) = (0u8, 0u8);
            for state in piece {
                marked += *state >> 2;
                taken += u8::from(*state != FREE);
                *state = if *state >= MARK { *state - MARK } else { FREE };
            }
            live += usize::from(marked);
            self.swept += u64::from(taken - marked);
        }
        self.lowest = [0; SIZE_CLASSES];
        self.widen_to(live * WINDOW_PER_LIVE_BLOCK);
    }

    /// Opens more of the heap, enough for `count` blocks if it has them.
    pub(crate) fn widen(&mut self, count: usize) {
        self.widen_to(self.states.len() + count.max(self.states.len() / 2));
    }

    pub(crate) fn window(&self) -> usize {
        self.states.len()
    }

    /// Adds `count` blocks, up to `most` in all, and goes on after the window.
    pub(super) fn lend(&mut self, count: usize, most: usize) {
        self.total = (self.total + count).min(most);
        self.lowest = [self.states.len() as u32; SIZE_CLASSES];
        self.widen_to(self.states.len() + FIRST_WINDOW);
    }

    fn widen_to(&mut self, blocks: usize) {
        self.states.resize(blocks.clamp(self.states.len(), self.total), FREE);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn always_takes_the_lowest_run_that_fits(steps in prop::collection::vec((0..10u8, 1..40usize), 0..200)) {
            let mut blocks = Blocks::new(400);
            let mut taken: Vec<Range<usize>> = Vec::new();
            for (action, size) in steps {
                match action {
                    0 => {
                        taken.retain(|run| run.start % 3 != size % 3);
                        for run in &taken {
                            prop_assert_eq!(blocks.mark(run.start as u32), Some(run.len()));
                        }
                        blocks.sweep();
                    }
                    1..=3 if !taken.is_empty() => blocks.release(taken.remove(size % taken.len())),
                    _ => {
                        let count = if action < 8 { size % 3 + 1 } else { size };
                        let is_free = |at: &usize| taken.iter().all(|run| run.end <= *at || run.start >= at + count);
                        let lowest = (0..=400 - count).find(is_free);
                        let quick = if count == 1 { blocks.take_next() } else { None };
                        prop_assert_eq!(quick.or_else(|| blocks.take(count)).map(|at| at as usize), lowest);
                        taken.extend(lowest.map(|at| at..at + count));
                    }
                }
                prop_assert_eq!(blocks.used(), taken.iter().map(Range::len).sum::<usize>());
            }
        }
    }
}
