//! Filling a field to its width, within a limit on the size of the output.

use crate::{Align, Spec};

/// The output would have grown to `size` bytes, which is over the caller's limit. Nothing was appended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the formatted text needs {size} bytes")]
pub struct TooLong {
    pub size: usize,
}

/// A field before it is written, so that its size is known first.
pub(crate) struct Field<'a> {
    head: &'a [u8],
    body: &'a [u8],
    fill: u8,
    /// The separator in zero padding, the distance between two, and the width that they are counted from.
    grouping: Option<(u8, usize, usize)>,
    /// The amounts of fill before and after the body.
    padding: (usize, usize),
    /// The amounts of space before and after everything.
    margins: (usize, usize),
}

impl<'a> Field<'a> {
    /// `head` is a sign or prefix that goes before the fill, and counts towards the width.
    pub(crate) fn new(head: &'a [u8], body: &'a [u8], spec: &Spec) -> Self {
        let mut width = spec.width.saturating_sub(head.len());
        let grouping = spec.grouping.filter(|_| spec.fill == b'0').map(|separator| {
            let period = if separator == b'_' { 5 } else { 4 };
            // One more zero keeps the field from starting with a separator.
            width = width.saturating_add(usize::from(width != 0 && width.is_multiple_of(period)));
            (separator, period, width)
        });
        let padding = share(width.saturating_sub(body.len()), spec.align);
        Self { head, body, fill: spec.fill, grouping, padding, margins: (0, 0) }
    }

    /// Surrounds the field with spaces up to `width`.
    pub(crate) fn within(self, width: usize, align: Align) -> Self {
        Self { margins: share(width.saturating_sub(self.size()), align), ..self }
    }

    fn size(&self) -> usize {
        [self.head.len(), self.body.len(), self.padding.0, self.padding.1, self.margins.0, self.margins.1]
            .into_iter()
            .fold(0, usize::saturating_add)
    }

    pub(crate) fn write(&self, out: &mut Vec<u8>, limit: usize) -> Result<(), TooLong> {
        let size = out.len().saturating_add(self.size());
        if size > limit {
            return Err(TooLong { size });
        }
        out.reserve(size - out.len());
        out.resize(out.len() + self.margins.0, b' ');
        out.extend_from_slice(self.head);
        self.write_fill(out, self.padding.0);
        out.extend_from_slice(self.body);
        self.write_fill(out, self.padding.1);
        out.resize(size, b' ');
        Ok(())
    }

    fn write_fill(&self, out: &mut Vec<u8>, count: usize) {
        let start = out.len();
        out.resize(start + count, self.fill);
        if let Some((separator, period, width)) = self.grouping {
            out[start..].iter_mut().skip(width % period).step_by(period).for_each(|byte| *byte = separator);
        }
    }
}

fn share(room: usize, align: Align) -> (usize, usize) {
    match align {
        Align::Left => (0, room),
        Align::Right => (room, 0),
        Align::Center => (room / 2, room - room / 2),
    }
}

/// Appends `text`, cut to the precision and padded to the width, unless `out` would exceed `limit` bytes.
/// Both count bytes, as in the firmware.
pub fn format_str(out: &mut Vec<u8>, text: &[u8], spec: &Spec, limit: usize) -> Result<(), TooLong> {
    let shown = spec.precision.and_then(|precision| text.get(..precision)).unwrap_or(text);
    Field::new(&[], shown, spec).write(out, limit)
}
