//! What holds before each instruction on every path to it: the stack's depth, the enclosing exception
//! blocks and the locals that are assigned. Code that breaks the stack's rules is refused here, which
//! is what lets the interpreter trust its registers and jumps.

use ferrule_compiler::bytecode::{Decoded, ITER_SLOTS, Instruction};

use super::Malformed;
use crate::heap::MAX_REACH;

/// Far more than the 200 levels of nesting that source may have.
const MAX_BLOCK_LEVELS: u32 = 1000;
/// For locals and the stack. With two more for each level, a frame's registers are half of `MAX_REACH`.
const MAX_SLOTS: u32 = MAX_REACH / 2 - 2 * MAX_BLOCK_LEVELS;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct State {
    pub(super) depth: u32,
    /// The innermost block.
    pub(super) block: Option<usize>,
    assigned: Locals,
}

/// A set of the first 128 locals. Later ones are checked at each read.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Locals(u128);

impl Locals {
    fn only(slot: u32) -> u128 {
        1u128.checked_shl(slot).unwrap_or(0)
    }
}

impl State {
    pub(super) fn is_assigned(&self, slot: u32) -> bool {
        self.assigned.0 & Locals::only(slot) != 0
    }
}

/// A `try` or `with`. It catches until its handler begins, and lasts until the handler ends.
pub(super) struct Block {
    pub(super) parent: Option<usize>,
    /// An instruction's index.
    pub(super) handler: usize,
    pub(super) is_finally: bool,
    /// The stack's slot in which the handler finds the exception, or another reason for running.
    pub(super) reason: u32,
    pub(super) level: u32,
    depth_after: u32,
}

pub(super) struct Flow {
    /// `None` for an instruction that is never reached.
    pub(super) states: Vec<Option<State>>,
    pub(super) is_label: Vec<bool>,
    pub(super) blocks: Vec<Block>,
    pub(super) local_count: u32,
    pub(super) max_depth: u32,
}

pub(super) fn index_of(code: &Decoded, offset: u32) -> Result<usize, Malformed> {
    code.instructions.binary_search_by_key(&offset, |located| located.offset).map_err(|_| Malformed)
}

impl Flow {
    pub(super) fn of(code: &Decoded) -> Result<Self, Malformed> {
        let prelude = &code.prelude;
        let count = code.instructions.len();
        let starred = u32::from(prelude.flags.var_args) + u32::from(prelude.flags.var_keywords);
        let parameters = prelude.arg_names.len() as u32 + starred;
        let cells = prelude.cells.iter().map(|&slot| u32::from(slot));
        let mut local_count = cells.clone().map(|slot| slot + 1).fold(parameters, u32::max);
        // A handler can run after any `del`, so a local that is ever deleted never counts as assigned.
        let mut deleted = 0;
        for located in &code.instructions {
            use Instruction::{DeleteDeref, DeleteFast, LoadDeref, LoadFast, StoreDeref, StoreFast};
            if let LoadFast(slot) | StoreFast(slot) | DeleteFast(slot) | LoadDeref(slot) | StoreDeref(slot)
            | DeleteDeref(slot) = located.instruction
            {
                local_count = local_count.max(slot.saturating_add(1));
                deleted |= if located.instruction == DeleteFast(slot) { Locals::only(slot) } else { 0 };
            }
        }
        let assigned = (0..parameters).chain(cells).fold(0, |set, slot| set | Locals::only(slot)) & !deleted;

        let flow = Flow {
            states: vec![None; count],
            is_label: vec![false; count],
            blocks: Vec::new(),
            local_count,
            max_depth: 0,
        };
        let mut walk = Walk { code, flow, deleted, waiting: Vec::new(), opened: vec![None; count] };
        walk.reach(0, State { depth: 0, block: None, assigned: Locals(assigned) })?;
        while let Some(index) = walk.waiting.pop() {
            walk.step(index)?;
        }
        Ok(walk.flow)
    }

    /// How many blocks are around an instruction.
    pub(super) fn levels(&self, state: &State) -> u32 {
        state.block.map_or(0, |block| self.blocks[block].level + 1)
    }

    /// The blocks around an instruction, the innermost first.
    pub(super) fn enclosing(&self, state: &State) -> impl Iterator<Item = usize> {
        std::iter::successors(state.block, |&block| self.blocks[block].parent)
    }
}

/// Whether the handler at `index` is that of an `async with`, which drops the manager under its reason.
pub(super) fn is_async_exit(code: &Decoded, index: usize) -> bool {
    code.instructions.get(index).is_some_and(|located| located.instruction == Instruction::DupTop)
}

struct Walk<'a> {
    code: &'a Decoded,
    flow: Flow,
    deleted: u128,
    waiting: Vec<usize>,
    /// The block that each instruction sets up.
    opened: Vec<Option<usize>>,
}

fn shifted(state: State, by: i32) -> Result<State, Malformed> {
    Ok(State { depth: state.depth.checked_add_signed(by).ok_or(Malformed)?, ..state })
}

impl Walk<'_> {
    fn reach(&mut self, index: usize, mut state: State) -> Result<(), Malformed> {
        // On the board, a frame that outgrows its declared size overwrites other memory.
        if self.flow.local_count.saturating_add(state.depth) > self.code.prelude.n_state.min(MAX_SLOTS) {
            return Err(Malformed);
        }
        let known = self.flow.states.get_mut(index).ok_or(Malformed)?;
        if let Some(known) = known {
            if (known.depth, known.block) != (state.depth, state.block) {
                return Err(Malformed);
            }
            state.assigned.0 &= known.assigned.0;
        }
        if known.replace(state) != Some(state) {
            self.flow.max_depth = self.flow.max_depth.max(state.depth);
            self.waiting.push(index);
        }
        Ok(())
    }

    fn innermost(&self, state: State) -> Result<&Block, Malformed> {
        Ok(&self.flow.blocks[state.block.ok_or(Malformed)?])
    }

    fn step(&mut self, index: usize) -> Result<(), Malformed> {
        let instruction = self.code.instructions[index].instruction;
        let mut state = self.flow.states[index].ok_or(Malformed)?;
        match instruction {
            Instruction::LoadFast(slot) | Instruction::StoreFast(slot) => {
                state.assigned.0 |= Locals::only(slot) & !self.deleted
            }
            Instruction::PopExceptJump(_) | Instruction::EndFinally => {
                state.block = self.innermost(state)?.parent
            }
            Instruction::SetupExcept(target)
            | Instruction::SetupFinally(target)
            | Instruction::SetupWith(target) => {
                state.block = Some(self.open_block(index, index_of(self.code, target)?, state)?);
            }
            _ => {}
        }
        if let Some((target, effect)) = instruction.branch() {
            let at_target = match instruction {
                Instruction::UnwindJump(_, unwind) => self.unwound(state, unwind)?,
                _ => shifted(state, effect)?,
            };
            let target = index_of(self.code, target)?;
            self.flow.is_label[target] = true;
            self.reach(target, at_target)?;
        }
        if instruction.falls_through() {
            self.reach(index + 1, shifted(state, instruction.stack_effect())?)?;
        }
        Ok(())
    }

    fn open_block(&mut self, index: usize, handler: usize, state: State) -> Result<usize, Malformed> {
        if let Some(block) = self.opened[index] {
            return Ok(block);
        }
        let (is_finally, below, dropped) = match self.code.instructions[index].instruction {
            Instruction::SetupWith(_) => (true, 1, 1),
            Instruction::SetupFinally(_) => (true, 0, u32::from(is_async_exit(self.code, handler))),
            _ => (false, 0, 0),
        };
        let level = self.flow.levels(&state);
        let depth_after =
            state.depth.checked_sub(dropped).filter(|_| level < MAX_BLOCK_LEVELS).ok_or(Malformed)?;
        let block = Block {
            parent: state.block,
            handler,
            is_finally,
            reason: state.depth + below,
            level,
            depth_after,
        };
        self.flow.blocks.push(block);
        Ok(*self.opened[index].insert(self.flow.blocks.len() - 1))
    }

    /// The state after a `break` or `continue` has left some blocks.
    fn unwound(&self, mut state: State, unwind: u8) -> Result<State, Malformed> {
        for _ in 0..unwind & 0x7f {
            let block = self.innermost(state)?;
            state = State { depth: block.depth_after, block: block.parent, ..state };
        }
        shifted(state, if unwind & 0x80 == 0 { 0 } else { -ITER_SLOTS })
    }
}
