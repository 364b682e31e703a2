//! The accounts of lines and functions, and which of them are open.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::report::{Cost, FunctionProfile, LineProfile, Location};

pub(super) type FunctionId = usize;
/// One line of one function.
pub(super) type SiteId = u32;

/// The site of what no line does.
pub(super) const OUTSIDE: SiteId = 0;

#[derive(Clone)]
struct Function {
    profile: FunctionProfile,
    /// How often it is on the stack, and the total when the outermost of those began.
    depth: u32,
    total_before: Cost,
}

#[derive(Clone)]
pub(super) struct Ledger {
    pub(super) total: Cost,
    pub(super) current: SiteId,
    sites: Vec<(Option<(FunctionId, u32)>, Cost)>,
    site_ids: FxHashMap<(FunctionId, u32), SiteId>,
    functions: Vec<Function>,
    /// Code that is loaded again goes on in the same account.
    function_ids: BTreeMap<(String, u32, String), FunctionId>,
    /// The running functions, the outermost first.
    stack: Vec<FunctionId>,
}

impl Default for Ledger {
    fn default() -> Self {
        let (total, site_ids, functions, function_ids, stack) = Default::default();
        Self { total, current: OUTSIDE, sites: vec![(None, total)], site_ids, functions, function_ids, stack }
    }
}

impl Ledger {
    pub(super) fn function(&mut self, at: Location) -> FunctionId {
        *self.function_ids.entry((at.file.clone(), at.line, at.function.clone())).or_insert_with(|| {
            let none = Cost::default();
            let profile = FunctionProfile { at, calls: 0, cost: none, inclusive: none };
            self.functions.push(Function { profile, depth: 0, total_before: none });
            self.functions.len() - 1
        })
    }

    pub(super) fn charge(&mut self, cost: Cost) {
        self.total += cost;
        self.sites[self.current as usize].1 += cost;
    }

    /// From now on these functions are running, the last of them at `line`.
    pub(super) fn move_to(&mut self, stack: &[FunctionId], line: u32) {
        let kept = self.stack.iter().zip(stack).take_while(|(old, new)| old == new).count();
        for id in self.stack.drain(kept..) {
            let function = &mut self.functions[id];
            function.depth -= 1;
            if function.depth == 0 {
                function.profile.inclusive += self.total - function.total_before;
            }
        }
        for &id in &stack[kept..] {
            let function = &mut self.functions[id];
            if function.depth == 0 {
                function.total_before = self.total;
            }
            function.depth += 1;
            self.stack.push(id);
        }
        self.current = stack.last().map_or(OUTSIDE, |&function| {
            *self.site_ids.entry((function, line)).or_insert_with(|| {
                self.sites.push((Some((function, line)), Cost::default()));
                self.sites.len() as SiteId - 1
            })
        });
    }

    pub(super) fn count_call(&mut self, function: FunctionId) {
        self.functions[function].profile.calls += 1;
    }

    pub(super) fn location(&self, site: SiteId) -> Option<Location> {
        let (function, line) = self.sites[site as usize].0?;
        Some(Location { line, ..self.functions[function].profile.at.clone() })
    }

    pub(super) fn outside(&self) -> Cost {
        self.sites[OUTSIDE as usize].1
    }

    /// A line that holds a lambda or a comprehension is given once, in the function around that.
    pub(super) fn lines(&self) -> Vec<LineProfile> {
        let mut lines = BTreeMap::new();
        for (site, &(_, cost)) in (0..).zip(&self.sites) {
            if let Some(at) = self.location(site) {
                let empty = LineProfile { at, cost: Cost::default(), live: 0 };
                lines.entry((empty.at.file.clone(), empty.at.line)).or_insert(empty).cost += cost;
            }
        }
        lines.into_values().collect()
    }

    pub(super) fn into_functions(mut self) -> Vec<FunctionProfile> {
        self.move_to(&[], 0);
        for &(place, cost) in &self.sites {
            place.into_iter().for_each(|(function, _)| self.functions[function].profile.cost += cost);
        }
        self.function_ids.values().map(|&id| self.functions[id].profile.clone()).collect()
    }
}
