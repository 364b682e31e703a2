//! The places in loaded code where a debugger can stop. Arming one puts a `Trap` in place of its op, so code
//! that is not armed runs just as it does without a debugger.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use ferrule_compiler::debug::{DebugInfo, StopKind};
use ferrule_compiler::viper::Types;

use super::op::Op;
use super::{Body, fuse};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    /// It lies before this op.
    pub(crate) op: usize,
    pub(crate) line: u32,
    /// `None` just after a call, where a step out of the callee ends.
    pub(crate) kind: Option<StopKind>,
}

/// What a debugger knows of one function.
#[derive(Clone)]
pub(crate) struct Origins {
    pub(crate) function: Arc<DebugInfo>,
    pub(crate) module: Arc<DebugInfo>,
    pub(crate) viper: Option<Arc<Types>>,
    /// As the debugger numbers its files.
    pub(crate) file: u32,
}

pub(crate) struct Sites {
    pub(crate) origins: Origins,
    /// In the order in which a run passes them, if it does not jump.
    pub(crate) list: Vec<Site>,
    /// For each op that is a `Trap` now, the real one.
    covered: Vec<Cell<Op>>,
    /// The fused ops whose shortcut passes over a site, with their places.
    fused: Vec<(usize, Op)>,
}

impl Sites {
    pub(crate) fn before(&self, op: usize) -> Range<usize> {
        self.list.partition_point(|site| site.op < op)..self.list.partition_point(|site| site.op <= op)
    }

    pub(crate) fn line_of(&self, op: usize) -> Option<u32> {
        self.list[..self.before(op).end].last().or(self.list.first()).map(|site| site.line)
    }
}

impl Body {
    /// Takes the compiler's stops, each at its op.
    pub(super) fn add_sites(&mut self, origins: Origins, stops: Vec<Site>) {
        let (mut list, mut stops) = (Vec::<Site>::new(), stops.into_iter().peekable());
        for (at, op) in self.ops.iter().enumerate() {
            list.extend(std::iter::from_fn(|| stops.next_if(|stop| stop.op == at)));
            let calls = matches!(
                op.get(),
                Op::Call { .. } | Op::CallMethod { .. } | Op::CallAny { .. } | Op::YieldFrom { .. }
            );
            let returned = list.last().map(|last| Site { op: at + 1, line: last.line, kind: None });
            list.extend(returned.filter(|_| calls));
        }
        let before_sites = list.iter().filter_map(|site| site.op.checked_sub(1));
        let ops = before_sites.map(|at| (at, self.ops[at].get()));
        let fused = ops.filter(|&(_, op)| fuse::first_part(op).is_some()).collect();
        self.sites = Some(Box::new(Sites { origins, list, covered: self.ops.clone(), fused }));
    }

    /// Where the real op is kept.
    #[inline(always)]
    pub(crate) fn slot(&self, at: usize) -> &Cell<Op> {
        match &self.sites {
            Some(sites) if matches!(self.ops[at].get(), Op::Trap) => &sites.covered[at],
            _ => &self.ops[at],
        }
    }

    pub(crate) fn arm(&self, is_wanted: impl Fn(usize, &Site) -> bool) {
        let Some(sites) = &self.sites else { return };
        let mut indexes = 0..;
        for group in sites.list.chunk_by(|first, second| first.op == second.op) {
            let arms = group.iter().zip(&mut indexes).fold(false, |any, (it, at)| any || is_wanted(at, it));
            let (op, covered) = (&self.ops[group[0].op], &sites.covered[group[0].op]);
            match (matches!(op.get(), Op::Trap), arms) {
                (false, true) => covered.set(op.replace(Op::Trap)),
                (true, false) => op.set(covered.get()),
                _ => {}
            }
        }
        for &(at, fused) in &sites.fused {
            let hides_trap = matches!(self.ops[at + 1].get(), Op::Trap);
            self.slot(at).set(fuse::first_part(fused).filter(|_| hides_trap).unwrap_or(fused));
        }
    }
}
