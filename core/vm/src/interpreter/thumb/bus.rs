//! The board as the processor sees it: memory, registers and time.

use ferrule_thumb::{Bus, Width};

use super::Function;
use crate::address_space::{self, Access};
use crate::clock::NANOS_PER_UNIT;
use crate::heap::Span;
use crate::value::{Raised, Res};
use crate::vm::Vm;

const UNITS_PER_SECOND: u64 = 1_000_000_000 / NANOS_PER_UNIT;
/// The number of the first interrupt that is not the processor's own. It stands for all of them.
const AN_INTERRUPT: u32 = 16;

#[derive(Clone, Copy)]
pub(super) enum Trouble {
    Raised(Raised),
    /// The next instruction would be at this address.
    NoCode(u32),
    OffStack(u32),
}

impl Trouble {
    pub(super) fn describe(self, stack: Span) -> String {
        match self {
            Self::NoCode(address) => format!("jump to 0x{address:08x}, where there is no code"),
            Self::OffStack(address) if stack.address.wrapping_sub(address) <= stack.len.max(4096) => {
                format!("stack overflow: the board has {} bytes of stack left for this function", stack.len)
            }
            Self::OffStack(address) if address.wrapping_sub(stack.end()) < 4096 => {
                "unbalanced stack: this reaches past all that the function has pushed".into()
            }
            Self::OffStack(address) => {
                format!("the stack pointer leads to 0x{address:08x}, outside the stack")
            }
            Self::Raised(_) => unreachable!("an exception describes itself"),
        }
    }
}

pub(super) struct Board<'a> {
    pub(super) vm: &'a mut Vm,
    pub(super) function: &'a Function,
    pub(super) stack: Span,
    code: Span,
    heap: Span,
    /// The bits of a width that an address must not have.
    alignment: u32,
    /// The latest address in the function that was fetched, and the latest before its last instruction.
    pub(super) latest: u32,
    pub(super) last_in_body: u32,
    pub(super) has_stack_failed: bool,
    /// Cycles that the budget has yet to pay for, and how many it takes to stop.
    cycles: u64,
    allowed: u64,
    fraction: u32,
}

impl<'a> Board<'a> {
    pub(super) fn new(vm: &'a mut Vm, function: &'a Function, stack: Span, fraction: u32) -> Self {
        let latest = function.address + function.code.lines[vm.frames.top().position()].offset;
        let mut board = Self {
            heap: vm.plain_range(),
            alignment: if vm.faults_on_unaligned() { 3 } else { 0 },
            vm,
            function,
            stack,
            code: function.span(),
            latest,
            last_in_body: latest,
            has_stack_failed: false,
            cycles: 0,
            allowed: 0,
            fraction,
        };
        board.allow();
        board
    }

    fn hertz(&self) -> u64 {
        self.vm.machine.frequency().into()
    }

    /// Up to the instruction that spends the budget, or for the profiler just one.
    fn allow(&mut self) {
        let units =
            if self.vm.profiler.is_some() { 0 } else { (i64::from(self.vm.budget) + 1).max(0) as u64 };
        self.allowed = (units * self.hertz()).saturating_sub(self.fraction.into()).div_ceil(UNITS_PER_SECOND);
    }

    pub(super) fn go_to(&mut self, address: u32) {
        self.vm.frames.top_mut().go_to(self.function.position(address));
    }

    /// Brings the budget and the frame's line up to date. Gives the fraction of a unit that is left.
    pub(super) fn settle(&mut self) -> u32 {
        let (time, hertz) =
            (std::mem::take(&mut self.cycles) * UNITS_PER_SECOND + u64::from(self.fraction), self.hertz());
        self.vm.budget = self.vm.budget.saturating_sub((time / hertz) as i32);
        self.fraction = (time % hertz) as u32;
        self.go_to(self.latest);
        self.fraction
    }

    /// Between two instructions: whether any of the budget is left.
    pub(super) fn go_on_at(&mut self, pc: u32) -> bool {
        self.settle();
        if self.vm.profiler.is_some() && self.code.holds(pc, 2) {
            self.go_to(pc);
            self.vm.profile_frames();
        }
        self.allow();
        self.vm.budget >= 0
    }

    /// For what can tell the time, run a handler or fault.
    #[inline(never)]
    fn with_vm<T>(&mut self, work: impl FnOnce(&mut Vm) -> Res<T>) -> Result<T, Trouble> {
        self.settle();
        let result = work(self.vm).map_err(Trouble::Raised);
        self.allow();
        result
    }

    /// The board can run any part of its heap, such as a buffer or another function.
    #[inline(always)]
    pub(super) fn is_code(&self, address: u32) -> bool {
        self.heap.holds(address, 2)
    }

    #[inline(always)]
    fn access(&mut self, address: u32, width: Width, stored: Option<u32>) -> Result<u32, Trouble> {
        let bytes = width as u32;
        let is_plain = (self.heap.holds(address, bytes) || self.stack.holds(address, bytes))
            && address & (bytes - 1) & self.alignment == 0;
        let mut through = |width| {
            let access = Access { address, width, stored };
            if is_plain {
                Ok(self.vm.access_memory(access))
            } else {
                self.with_vm(|vm| vm.access_or_fault(access))
            }
        };
        match width {
            Width::Byte => through(address_space::Width::Byte),
            Width::Half => through(address_space::Width::Half),
            Width::Word => through(address_space::Width::Word),
        }
    }
}

impl Bus for Board<'_> {
    type Error = Trouble;

    #[inline(always)]
    fn fetch(&mut self, address: u32) -> Result<u16, Trouble> {
        // The function's last instruction is the one that the assembler adds.
        if self.code.holds(address, 4) {
            (self.latest, self.last_in_body) = (address, address);
        } else if self.code.holds(address, 2) {
            self.latest = address;
        } else if !self.is_code(address) {
            return Err(Trouble::NoCode(address));
        }
        Ok(self.vm.access_memory(Access { address, width: address_space::Width::Half, stored: None }) as u16)
    }

    #[inline(always)]
    fn load(&mut self, address: u32, width: Width) -> Result<u32, Trouble> {
        self.access(address, width, None)
    }

    #[inline(always)]
    fn store(&mut self, address: u32, width: Width, word: u32) -> Result<(), Trouble> {
        self.access(address, width, Some(word)).map(drop)
    }

    /// A program may also make a stack of a buffer.
    #[inline(always)]
    fn check_stack(&mut self, address: u32) -> Result<(), Trouble> {
        if self.stack.holds(address, 1) || self.heap.holds(address, 1) {
            return Ok(());
        }
        self.has_stack_failed = true;
        Err(Trouble::OffStack(address))
    }

    #[inline(always)]
    fn spend(&mut self, cycles: u32) -> bool {
        self.cycles += u64::from(cycles);
        self.cycles < self.allowed
    }

    fn is_masked(&mut self) -> bool {
        self.vm.machine.interrupts.masked
    }

    fn set_masked(&mut self, masked: bool) -> Result<(), Trouble> {
        self.with_vm(|vm| vm.with_hardware(|machine, _| machine.interrupts.masked = masked))
    }

    fn exception(&mut self) -> u32 {
        if self.vm.modules.handlers.is_serving { AN_INTERRUPT } else { 0 }
    }
}
