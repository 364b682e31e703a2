//! A file's bytes, in shared pieces, so that a copy costs little and a change copies one piece.

use std::rc::Rc;

use super::BLOCK_BYTES;

/// LittleFS keeps a file up to this size in its folder's entry.
const INLINE_BYTES: usize = BLOCK_BYTES / 8;

#[derive(Clone, Debug, Default)]
pub(super) struct Content {
    /// All but the last are full.
    pieces: Vec<Rc<Vec<u8>>>,
}

impl Content {
    pub(super) fn new(bytes: &[u8]) -> Self {
        Self { pieces: bytes.chunks(BLOCK_BYTES).map(|piece| Rc::new(piece.to_vec())).collect() }
    }

    pub(super) fn len(&self) -> usize {
        self.pieces.last().map_or(0, |last| (self.pieces.len() - 1) * BLOCK_BYTES + last.len())
    }

    pub(super) fn to_vec(&self) -> Vec<u8> {
        self.pieces.iter().flat_map(|piece| piece.iter().copied()).collect()
    }

    /// Reads no further than the end of a piece.
    pub(super) fn read(&self, at: usize, target: &mut [u8]) -> usize {
        let rest = self.pieces.get(at / BLOCK_BYTES).and_then(|piece| piece.get(at % BLOCK_BYTES..));
        let rest = rest.unwrap_or_default();
        let count = rest.len().min(target.len());
        target[..count].copy_from_slice(&rest[..count]);
        count
    }

    /// A gap before `at` is filled with zeros.
    pub(super) fn write(&mut self, mut at: usize, mut bytes: &[u8]) {
        if at > self.len() {
            self.write(self.len(), &vec![0; at - self.len()]);
        }
        while !bytes.is_empty() {
            let (number, start) = (at / BLOCK_BYTES, at % BLOCK_BYTES);
            if number == self.pieces.len() {
                self.pieces.push(Rc::default());
            }
            let part;
            (part, bytes) = bytes.split_at(bytes.len().min(BLOCK_BYTES - start));
            let (piece, end) = (Rc::make_mut(&mut self.pieces[number]), start + part.len());
            piece.resize(piece.len().max(end), 0);
            piece[start..end].copy_from_slice(part);
            at += part.len();
        }
    }
}

/// The blocks that a file of this size takes. Each but the first starts with links to earlier ones.
pub(super) fn blocks_for(size: usize) -> usize {
    if size <= INLINE_BYTES {
        return 0;
    }
    let holds =
        |count: usize| count * BLOCK_BYTES - 4 * (2 * (count - 1) - (count - 1).count_ones() as usize);
    let mut count = size.div_ceil(BLOCK_BYTES);
    while holds(count) < size {
        count += 1;
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_act_as_on_one_vector() {
        let (mut content, mut plain) = (Content::default(), Vec::new());
        for (turn, (at, len)) in
            (1..).zip([(0, 1), (4095, 2), (9000, 5000), (3, 8189), (14000, 2384), (16384, 1)])
        {
            let (before, plain_before) = (content.clone(), plain.clone());
            content.write(at, &vec![turn; len]);
            plain.resize(plain.len().max(at + len), 0);
            plain[at..at + len].fill(turn);
            assert_eq!((content.len(), content.to_vec()), (plain.len(), plain.clone()));
            assert_eq!(before.to_vec(), plain_before);
        }
    }

    #[test]
    fn later_blocks_hold_less() {
        let sizes = [512, 513, 4096, 4097, 8188, 8189, 12276, 12277];
        assert_eq!(sizes.map(blocks_for), [0, 1, 1, 2, 2, 3, 3, 4]);
    }
}
