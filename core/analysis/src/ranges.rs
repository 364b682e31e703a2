//! A set of places in a text, with quick look-up.

use text_size::TextRange;

/// Sorted, with overlaps merged.
pub struct Ranges(Vec<TextRange>);

impl Ranges {
    pub fn contains(&self, range: TextRange) -> bool {
        let before = &self.0[..self.0.partition_point(|it| it.start() <= range.start())];
        before.last().is_some_and(|it| it.contains_range(range))
    }
}

impl FromIterator<TextRange> for Ranges {
    fn from_iter<I: IntoIterator<Item = TextRange>>(ranges: I) -> Self {
        let mut ranges = Vec::from_iter(ranges);
        ranges.sort_unstable_by_key(|range| range.start());
        ranges.dedup_by(|next, kept| {
            let overlaps = next.start() < kept.end();
            if overlaps {
                *kept = kept.cover(*next);
            }
            overlaps
        });
        Self(ranges)
    }
}
