//! What the profiler knows of the heap: who allocated each block, and why an allocation failed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use super::Profiler;
use super::ledger::{Ledger, OUTSIDE, SiteId};
use super::report::{Cause, Cost, HeapSummary, Holder, MemoryFailure};
use super::timeline::Timeline;
use crate::heap::{BLOCK_BYTES, Blocks, Heap};
use crate::vm::Vm;

const MAX_FAILURES: usize = 8;
const MAX_HOLDERS: usize = 20;

fn bytes_in(blocks: usize) -> u64 {
    blocks as u64 * u64::from(BLOCK_BYTES)
}

#[derive(Clone, Default)]
pub(super) struct HeapWatch {
    /// Its `end` is what is in use now.
    pub(super) summary: HeapSummary,
    pub(super) timeline: Timeline,
    pub(super) failures: Vec<MemoryFailure>,
    /// For the first block of each allocation, the line that made it or last made it longer.
    owners: Vec<SiteId>,
}

impl HeapWatch {
    pub(super) fn start(&mut self, heap: &mut Heap, now_ns: u64) {
        heap.trace();
        let (size, used) = (heap.total_bytes() as u64, heap.used_bytes() as u64);
        if self.summary.size == 0 {
            self.summary = HeapSummary { size, start: used, least_largest_free: size, ..self.summary };
        }
        self.summary.collected += self.summary.end.saturating_sub(used);
        self.owners.clear();
        self.set_used(used, now_ns, 0);
    }

    fn set_used(&mut self, used: u64, now_ns: u64, collections: u64) {
        self.summary.end = used;
        self.summary.peak = self.summary.peak.max(used);
        self.summary.collections += collections;
        self.timeline.record(now_ns, used, collections);
    }

    /// Takes note of a heap without garbage.
    fn measure(&mut self, live: &Blocks) {
        let summary = &mut self.summary;
        (summary.live, summary.largest_free) = (bytes_in(live.used()), bytes_in(live.longest_free()));
        summary.peak_live = summary.peak_live.max(summary.live);
        summary.least_largest_free = summary.least_largest_free.min(summary.largest_free);
    }

    /// Measures what is reachable now, and gives who allocated it.
    fn census(&mut self, vm: &mut Vm, ledger: &Ledger) -> Vec<Holder> {
        let live = vm.live_blocks();
        self.measure(&live);
        let mut by_site = BTreeMap::<SiteId, [u64; 2]>::new();
        for blocks in live.allocations() {
            let [bytes, count] =
                by_site.entry(*self.owners.get(blocks.start).unwrap_or(&OUTSIDE)).or_default();
            (*bytes, *count) = (*bytes + bytes_in(blocks.len()), *count + 1);
        }
        let mut by_line = BTreeMap::new();
        for (site, [bytes, count]) in by_site {
            let at = ledger.location(site);
            let line = at.as_ref().map(|at| (at.file.clone(), at.line));
            let holder = by_line.entry(line).or_insert(Holder { at, bytes: 0, allocations: 0 });
            (holder.bytes, holder.allocations) = (holder.bytes + bytes, holder.allocations + count);
        }
        let mut holders = Vec::from_iter(by_line.into_values());
        holders.sort_by_key(|holder| Reverse(holder.bytes));
        holders
    }

    pub(super) fn finish(&mut self, vm: &mut Vm, ledger: &Ledger, now_ns: u64) -> Vec<Holder> {
        self.set_used(self.summary.end, now_ns, 0);
        self.census(vm, ledger)
    }

    fn diagnose(&mut self, vm: &mut Vm, ledger: &Ledger, requested: u64, time_ns: u64) -> MemoryFailure {
        let mut holders = self.census(vm, ledger);
        holders.truncate(MAX_HOLDERS);
        let (free, largest_free) = (self.summary.size - self.summary.live, self.summary.largest_free);
        let cause = match vm.heap.policy() {
            policy if policy.locks > 0 => Cause::Locked,
            policy if policy.manual && requested <= largest_free => Cause::Disabled,
            _ if largest_free < requested && requested <= free => Cause::Fragmentation,
            _ => Cause::Size,
        };
        let at = ledger.location(ledger.current);
        MemoryFailure { at, count: 1, time_ns, cause, requested, free, largest_free, holders }
    }
}

impl Profiler {
    /// Brings the line and the time up to date, also in the middle of a line that sleeps.
    fn attend(&mut self, vm: &mut Vm) {
        self.catch_up(vm, Duration::ZERO);
        self.charge_time(vm, Duration::ZERO);
    }
}

impl Vm {
    /// The allocation at `block` went from `old` blocks to `new`. Either may be none.
    #[cold]
    pub(crate) fn profile_resize(&mut self, block: u32, old: usize, new: usize) {
        self.with_profiler(|profiler, vm| {
            profiler.attend(vm);
            let Profiler { ledger, heap, now_ns, .. } = profiler;
            let bytes = bytes_in(new) as i64 - bytes_in(old) as i64;
            let released = bytes.min(0).unsigned_abs();
            ledger.charge(Cost { bytes, released, allocations: (bytes > 0).into(), ..Cost::default() });
            heap.set_used(heap.summary.end.saturating_add_signed(bytes), *now_ns, 0);
            if bytes > 0 {
                heap.owners.resize(heap.owners.len().max(block as usize + 1), OUTSIDE);
                heap.owners[block as usize] = ledger.current;
            }
        });
    }

    /// Right after a collection.
    pub(crate) fn profile_collection(&mut self) {
        self.with_profiler(|profiler, vm| {
            profiler.attend(vm);
            profiler.accounts.retain(|_, (code, _)| std::rc::Rc::strong_count(code) > 1);
            let heap = &mut profiler.heap;
            heap.measure(vm.heap.blocks());
            heap.summary.collected += heap.summary.end.saturating_sub(heap.summary.live);
            heap.set_used(heap.summary.live, profiler.now_ns, 1);
        });
    }

    /// Before a `MemoryError` is raised.
    pub(crate) fn profile_failure(&mut self, requested: usize) {
        self.with_profiler(|profiler, vm| {
            profiler.attend(vm);
            let Profiler { ledger, heap, now_ns, .. } = profiler;
            let at = ledger.location(ledger.current);
            let earlier = heap.failures.extract_if(.., |failure| failure.at == at).next();
            let count = earlier.as_ref().map_or(1, |earlier| earlier.count + 1);
            let failure = match earlier {
                // Such a failure is cheap for the program, and who holds the memory is beside the point.
                Some(earlier) if earlier.cause == Cause::Locked && vm.heap.policy().locks > 0 => earlier,
                _ => heap.diagnose(vm, ledger, requested as u64, *now_ns),
            };
            heap.failures.insert(0, MemoryFailure { count, ..failure });
            heap.failures.truncate(MAX_FAILURES);
        });
    }
}
