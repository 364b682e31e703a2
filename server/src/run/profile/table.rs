//! A profile as text.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fmt::Write;

use ferrule_vm::profiling::{Cause, Cost, HeapSummary, Location, MemoryFailure, Profile};
use rustc_hash::FxHashMap;

/// A table has the rows that are among this many by bytes, or by time.
const TOP: usize = 15;
const HOLDERS_SHOWN: usize = 8;
const SOURCE_CHARS: usize = 60;

/// `read` gives the text of a file by its name in tracebacks.
pub fn render(profile: &Profile, read: impl Fn(&str) -> Option<String>) -> String {
    let mut page = Page { text: String::new(), read, sources: FxHashMap::default() };
    page.summary(profile);
    page.lines(profile);
    page.functions(profile);
    profile.memory_errors.iter().rev().for_each(|failure| page.failure(failure));
    page.text
}

struct Page<R> {
    text: String,
    read: R,
    sources: FxHashMap<String, String>,
}

impl<R: Fn(&str) -> Option<String>> Page<R> {
    fn summary(&mut self, Profile { board, total, heap, .. }: &Profile) {
        let HeapSummary { size, peak, peak_live, live, collections, collected, largest_free, .. } = heap;
        let [time, asleep] = [total.time_ns, total.sleep_ns].map(time);
        _ = write!(
            self.text,
            "Profile on {board}\n\
             Time:               {time}, of which {asleep} asleep\n\
             Allocated:          {} bytes in {} allocations\n\
             Peak heap:          {peak} of {size} bytes, and {peak_live} without garbage\n\
             Collections:        {collections}, which freed {collected} bytes\n\
             Live at the end:    {live} bytes\n\
             Largest free block: {largest_free} bytes at the end, and {} at the least\n",
            total.bytes, total.allocations, heap.least_largest_free
        );
    }

    fn lines(&mut self, profile: &Profile) {
        let numbers = |cost: Cost, live: String| {
            vec![cost.bytes.to_string(), cost.allocations.to_string(), live, time(cost.time_ns)]
        };
        let mut rows = vec![["bytes", "allocs", "live", "time", "line", ""].map(String::from).to_vec()];
        let (shown, rest) = heaviest(&profile.lines, |line| line.cost);
        for line in shown {
            rows.push([numbers(line.cost, line.live.to_string()), self.place(Some(&line.at))].concat());
        }
        let mut summed =
            |cost, label: String| rows.push([numbers(cost, String::new()), vec![label]].concat());
        rest.into_iter().for_each(|(count, cost)| summed(cost, format!("({count} more)")));
        summed(profile.outside, "(loading)".into());
        self.table(&rows, 4);
    }

    fn functions(&mut self, profile: &Profile) {
        let heading = ["bytes", "time", "incl. bytes", "incl. time", "calls", "function", ""];
        let mut rows = vec![heading.map(String::from).to_vec()];
        let numbers = |cost: Cost| vec![cost.bytes.to_string(), time(cost.time_ns)];
        let (shown, rest) = heaviest(&profile.functions, |function| function.cost);
        for function in shown {
            let names = vec![function.calls.to_string(), plain(&function.at.function), label(&function.at)];
            rows.push([numbers(function.cost), numbers(function.inclusive), names].concat());
        }
        if let Some((count, cost)) = rest {
            rows.push([numbers(cost), vec![String::new(); 3], vec![format!("({count} more)")]].concat());
        }
        if rows.len() > 1 {
            self.table(&rows, 5);
        }
    }

    fn failure(&mut self, failure: &MemoryFailure) {
        let MemoryFailure { at, count, requested, free, largest_free, .. } = failure;
        let place = at.as_ref().map_or("while loading".into(), |at| format!("at {}", label(at)));
        let times = if *count > 1 { format!(", {count} times. The last") } else { String::new() };
        let cause = match failure.cause {
            Cause::Size => format!("size. Only {free} bytes are free, in all"),
            Cause::Fragmentation => format!(
                "fragmentation. {free} bytes are free, but the largest free block has only {largest_free}"
            ),
            Cause::Locked => "a locked heap: this is a hard interrupt handler, or follows heap_lock()".into(),
            Cause::Disabled => format!("gc.disable(). After a collection {free} bytes would be free"),
        };
        _ = writeln!(self.text, "\nMemoryError {place}{times}: {requested} bytes were asked for.");
        _ = writeln!(self.text, "The cause is {cause}.\nThese lines hold the live memory:");
        let mut rows = vec![["bytes", "allocs", "line", ""].map(String::from).to_vec()];
        for holder in failure.holders.iter().take(HOLDERS_SHOWN) {
            let numbers = vec![holder.bytes.to_string(), holder.allocations.to_string()];
            rows.push([numbers, self.place(holder.at.as_ref())].concat());
        }
        self.table(&rows, 2);
    }

    /// The cells of a line's name and its source.
    fn place(&mut self, at: Option<&Location>) -> Vec<String> {
        let Some(at) = at else { return vec!["(loading)".into()] };
        let source = self.sources.entry(at.file.clone()).or_insert_with(|| {
            (self.read)(&at.file).unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n")
        });
        let line = source.lines().nth((at.line as usize).wrapping_sub(1)).unwrap_or_default().trim();
        let kept: String = line.chars().take(SOURCE_CHARS).collect();
        vec![label(at), plain(&kept) + if kept.len() < line.len() { "…" } else { "" }]
    }

    /// The first `numeric` columns are aligned to the right.
    fn table(&mut self, rows: &[Vec<String>], numeric: usize) {
        let width = |column| {
            rows.iter().filter_map(|row| row.get(column)).map(|it: &String| it.chars().count()).max()
        };
        let widths = Vec::from_iter((0..).map_while(width));
        self.text.push('\n');
        for row in rows {
            let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                let padding = " ".repeat(width - cell.chars().count());
                if column < numeric { format!("  {padding}{cell}") } else { format!("  {cell}{padding}") }
            });
            _ = writeln!(self.text, "{}", cells.collect::<String>().trim_end());
        }
    }
}

/// The rows to show, most bytes first, and how many others there are with what cost.
fn heaviest<T>(rows: &[T], cost: impl Fn(&T) -> Cost) -> (Vec<&T>, Option<(usize, Cost)>) {
    let mut order = Vec::from_iter(0..rows.len());
    order.sort_by_key(|&row| Reverse(cost(&rows[row]).time_ns));
    let mut chosen = BTreeSet::from_iter(order.iter().copied().take(TOP));
    order.sort_by_key(|&row| Reverse(cost(&rows[row]).bytes));
    chosen.extend(order.iter().take(TOP));
    let (shown, others): (Vec<usize>, Vec<usize>) = order.iter().partition(|row| chosen.contains(row));
    let mut rest = Cost::default();
    others.iter().for_each(|&row| rest += cost(&rows[row]));
    (shown.into_iter().map(|row| &rows[row]).collect(), (!others.is_empty()).then_some((others.len(), rest)))
}

fn label(at: &Location) -> String {
    format!("{}:{}", plain(&at.file), at.line)
}

/// A program's text must not steer the terminal.
fn plain(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn time(nanos: u64) -> String {
    let (unit, name) = match nanos {
        ..1_000_000 => (1e3, "us"),
        1_000_000..1_000_000_000 => (1e6, "ms"),
        _ => (1e9, "s"),
    };
    format!("{:.2} {name}", nanos as f64 / unit)
}
