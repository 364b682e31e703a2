//! What a profiled run reports. Sizes are in bytes, and times in nanoseconds of the board's clock.

use std::ops::{AddAssign, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Profile {
    pub board: String,
    /// The sum of `lines` and `outside`.
    pub total: Cost,
    /// What no line did, such as loading the script.
    pub outside: Cost,
    pub heap: HeapSummary,
    /// By file and line.
    pub lines: Vec<LineProfile>,
    /// By file and line.
    pub functions: Vec<FunctionProfile>,
    pub samples: Vec<Sample>,
    /// One for each of the last few lines that failed, the latest first.
    pub memory_errors: Vec<MemoryFailure>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    /// The change in `gc.mem_alloc()`, collections aside.
    pub bytes: i64,
    /// What was given back without a collection, such as a growing list's old array. `bytes` is without it.
    pub released: u64,
    pub allocations: u64,
    pub time_ns: u64,
    /// The part of `time_ns` that was spent asleep.
    pub sleep_ns: u64,
}

impl AddAssign for Cost {
    fn add_assign(&mut self, more: Self) {
        self.bytes += more.bytes;
        self.released += more.released;
        self.allocations += more.allocations;
        self.time_ns = self.time_ns.saturating_add(more.time_ns);
        self.sleep_ns = self.sleep_ns.saturating_add(more.sleep_ns);
    }
}

impl Sub for Cost {
    type Output = Self;

    fn sub(self, earlier: Self) -> Self {
        Self {
            bytes: self.bytes - earlier.bytes,
            released: self.released - earlier.released,
            allocations: self.allocations - earlier.allocations,
            time_ns: self.time_ns - earlier.time_ns,
            sleep_ns: self.sleep_ns - earlier.sleep_ns,
        }
    }
}

/// `start + total.bytes - collected == end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HeapSummary {
    pub size: u64,
    /// `gc.mem_alloc()` before the script was loaded, and at the end.
    pub start: u64,
    pub end: u64,
    /// The most that was in use, garbage included.
    pub peak: u64,
    /// The most that a collection left, or would have left at the end or at a `MemoryError`.
    pub peak_live: u64,
    /// What a collection would leave at the end.
    pub live: u64,
    pub collections: u64,
    /// What they freed, and what resets did.
    pub collected: u64,
    /// The largest free block that a collection would leave at the end.
    pub largest_free: u64,
    /// The smallest that it was whenever `peak_live` was looked at.
    pub least_largest_free: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Location {
    /// As in a traceback.
    pub file: String,
    pub line: u32,
    pub function: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct LineProfile {
    #[serde(flatten)]
    pub at: Location,
    /// Without the program's functions that it calls.
    #[serde(flatten)]
    pub cost: Cost,
    /// What it allocated and is still reachable at the end.
    pub live: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct FunctionProfile {
    /// The first line of its code.
    #[serde(flatten)]
    pub at: Location,
    pub calls: u64,
    /// The sum of its lines.
    #[serde(flatten)]
    pub cost: Cost,
    /// With all that ran before it returned or yielded.
    pub inclusive: Cost,
}

/// The heap's use during a stretch of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sample {
    /// The last change in the stretch, and what was in use after it.
    pub time_ns: u64,
    pub used: u64,
    pub min: u64,
    pub max: u64,
    pub collections: u64,
}

/// The heap at a line's latest `MemoryError`, without its garbage.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemoryFailure {
    /// `None` while the script was being loaded.
    pub at: Option<Location>,
    /// How often this line failed.
    pub count: u64,
    pub time_ns: u64,
    pub cause: Cause,
    pub requested: u64,
    pub free: u64,
    pub largest_free: u64,
    /// The largest first.
    pub holders: Vec<Holder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Cause {
    /// Less is free than was asked for.
    Size,
    /// Enough is free, but not in one piece.
    Fragmentation,
    /// By `heap_lock()`, or for a hard interrupt handler.
    Locked,
    /// A collection would have made room, but `gc.disable()` forbade one.
    Disabled,
}

/// The reachable memory that one line allocated.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Holder {
    /// `None` for the script's code and the firmware's own objects.
    pub at: Option<Location>,
    pub bytes: u64,
    pub allocations: u64,
}
