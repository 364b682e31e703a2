//! Why a file does not compile, in our words and in the board's.

use ferrule_syntax::{DeviceError, SyntaxError, TextRange, Tree};

use crate::fold::Folded;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct CompileError {
    pub stage: Stage,
    pub range: TextRange,
    pub message: String,
    /// Present on the one error at which the board's compiler stops. An error has none if it comes
    /// later than that, or if the board would crash or run out of memory rather than say anything.
    pub device: Option<DeviceError>,
}

impl CompileError {
    pub(crate) fn new(range: TextRange, message: String, device: Option<DeviceError>) -> Self {
        Self { stage: Stage::Compile, range, message, device }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The text does not follow the grammar.
    Syntax,
    /// The text follows the grammar and breaks another rule.
    Compile,
}

/// A file's errors, in the order in which the board would meet them.
pub(crate) struct Errors {
    list: Vec<CompileError>,
    /// The board's node for the first error has no line, so that of some node around it will do.
    lacks_line: bool,
}

impl Errors {
    /// The syntax errors, and those of `const()`, which the board finds as it parses.
    pub(crate) fn of_parsing(tree: &Tree, folded: &Folded<'_>) -> Self {
        let syntax = tree.errors.iter().cloned().map(|SyntaxError { range, message, device, .. }| {
            CompileError { stage: Stage::Syntax, range, message, device }
        });
        let mut constants = folded
            .not_constant
            .iter()
            .map(|&call| {
                let (range, device) =
                    (tree[call].range, Some(DeviceError::syntax("not a constant", tree[call].line)));
                let message =
                    "`const()` takes only a value that is known when the file is compiled".to_owned();
                CompileError { stage: Stage::Compile, range, message, device }
            })
            .peekable();
        // The lines that an unclosed bracket swallows are no statements to the board.
        let stops = tree.errors.first().map(|error| error.found_at);
        let limits = [stops, tree.broken_lines.first().map(|line| line.end())];
        let earlier = constants.next_if(|it| limits.iter().flatten().all(|&limit| it.range.end() <= limit));
        let mut list: Vec<_> = earlier.into_iter().chain(syntax).chain(constants).collect();
        list.iter_mut().skip(1).for_each(|error| error.device = None);
        Self { list, lacks_line: false }
    }

    /// A line of 0 in `device` is left for `locate`.
    pub(crate) fn add(&mut self, range: TextRange, message: String, device: Option<DeviceError>) {
        let device = device.filter(|_| self.list.is_empty());
        self.lacks_line |= device.as_ref().is_some_and(|device| device.line == 0);
        self.list.push(CompileError { stage: Stage::Compile, range, message, device });
    }

    /// Adds an error to which the board gives no line at all.
    pub(crate) fn add_unplaced(&mut self, range: TextRange, message: String, device: DeviceError) {
        self.add(range, message, Some(device));
        self.lacks_line = false;
    }

    #[inline]
    pub(crate) fn lacks_line(&self) -> bool {
        self.lacks_line
    }

    /// Gives the first error this line, if it lacks one.
    pub(crate) fn locate(&mut self, line: u32) {
        if self.lacks_line
            && let Some(device) = &mut self.list[0].device
        {
            (device.line, self.lacks_line) = (line, line == 0);
        }
    }

    pub(crate) fn first(&self) -> Result<(), CompileError> {
        self.list.first().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn into_sorted(mut self) -> Vec<CompileError> {
        self.list.sort_by_key(|error| error.range.start());
        self.list
    }
}
