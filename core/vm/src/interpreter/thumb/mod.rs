//! Runs `asm_thumb` functions.
//!
//! Such a function has one `Op::MachineCode` for each of its statements, so its frame has a line as any other does.
//! The processor's state is kept in the frame's registers between two slices of time, and its stack lies above them.

mod bus;
mod convert;

use std::sync::Arc;

use ferrule_compiler::Profile;
use ferrule_compiler::asm::{MachineCode, ThumbLevel};
use ferrule_thumb::{Cpu, LR, Level, PC, SP, Stop};

use self::bus::{Board, Trouble};
use crate::clock::FRAME_COST;
use crate::code::Place;
use crate::heap::Span;
use crate::modules::machine::sleep;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

// The frame's registers. The arguments stay in the first four, which keeps them alive.
/// Null until the function has started.
const STACK_ADDRESS: u32 = 4;
const STACK_BYTES: u32 = 5;
/// What the cycles so far come to, beyond whole units of the budget.
const FRACTION: u32 = 6;
const CPU: u32 = 7;
pub(crate) const REGISTER_COUNT: u32 = CPU + Cpu::WORDS as u32;

/// Stands for the firmware's code that called the function.
const RETURN_ADDRESS: u32 = 0x1001_0000;
/// What the code around the function's body pushes, and pops with its last instruction.
const SAVED_BYTES: u32 = 24;

/// A function's machine code, and its copy in the heap, which is what runs.
pub(crate) struct Function {
    pub(crate) address: u32,
    pub(crate) code: Arc<MachineCode>,
}

impl Function {
    pub(crate) fn places(&self) -> Vec<Place> {
        let place = |line| Place {
            line,
            source_line: line,
            cost: FRAME_COST,
            cost_before_line: FRAME_COST,
            ..Place::default()
        };
        self.code.lines.iter().map(|start| place(start.line)).collect()
    }

    fn span(&self) -> Span {
        Span::new(self.address, self.code.bytes.len())
    }

    /// The op of the statement that an address in the function belongs to.
    fn position(&self, address: u32) -> usize {
        self.code.lines.partition_point(|start| start.offset <= address - self.address) - 1
    }

    fn level(&self) -> Level {
        match self.code.level {
            ThumbLevel::V6M => Level::V6M,
            ThumbLevel::V7M => Level::V7M,
            ThumbLevel::V7MWithFloat => Level::V7MWithFloat,
        }
    }
}

impl Vm {
    /// Runs the top frame's machine code until it returns, or the budget is spent.
    pub(super) fn run_machine_code(&mut self) -> Res {
        let code = self.frames.top().code.clone();
        let Some(function) = &code.thumb else {
            let kind = Profile::for_board(self.board).assembler().map_or("assembler", |it| it.decorator());
            let text = format!("Ferrule checks {kind} functions, but cannot run them");
            return Err(self.error(types::NOT_IMPLEMENTED_ERROR, text));
        };
        let mut cpu = self.resume_processor(function);
        let stack = Span { address: self.register(STACK_ADDRESS).0, len: self.register(STACK_BYTES).0 };
        let fraction = self.register(FRACTION).0;
        let mut board = Board::new(self, function, stack, fraction);
        let stop = loop {
            let stop = cpu.run(&mut board, function.level());
            if !matches!(stop, Stop::Spent) || !board.go_on_at(cpu.r[PC]) {
                break stop;
            }
        };
        let fraction = board.settle();
        let cause = match stop {
            Stop::Bus(Trouble::Raised(raised)) => return Err(raised),
            Stop::Spent | Stop::Waiting => {
                self.set_register(FRACTION, Value(fraction));
                self.mem.write(self.register_address(CPU), cpu.to_words().map(Value));
                if matches!(stop, Stop::Waiting) {
                    sleep::idle(self, &[])?;
                }
                return self.checkpoint();
            }
            Stop::Bus(Trouble::NoCode(RETURN_ADDRESS)) if cpu.r[SP] == stack.end() => {
                let result = self.assembler_result(cpu.r[0], function.code.returns)?;
                return self.leave(Ok(result));
            }
            Stop::Bus(trouble) => trouble.describe(stack),
            Stop::Fault(fault) => fault.to_string(),
        };
        Err(board.fault(cause, cpu.r[PC], cpu.r[SP]))
    }

    fn resume_processor(&mut self, function: &Function) -> Cpu {
        if self.register(STACK_ADDRESS) != Value::NULL {
            return Cpu::from_words(&std::array::from_fn(|place| self.register(CPU + place as u32).0));
        }
        let (mut cpu, stack) = (Cpu::default(), self.frames.lend_stack());
        for place in 0..function.code.arguments {
            cpu.r[usize::from(place)] = self.assembler_argument(self.register(place.into()));
        }
        (cpu.r[SP], cpu.r[LR], cpu.r[PC]) = (stack.end(), RETURN_ADDRESS | 1, function.address);
        self.set_register(STACK_ADDRESS, Value(stack.address));
        self.set_register(STACK_BYTES, Value(stack.len));
        cpu
    }
}

impl Board<'_> {
    /// Ends the run. A bad return is blamed on the stack, if that is not as the function found it.
    fn fault(&mut self, cause: String, pc: u32, sp: u32) -> Raised {
        let (code, top) = (self.function.span(), self.stack.end());
        let is_exit = self.latest.wrapping_add(2) == code.end();
        // The last instruction has moved the stack pointer by now, unless it could not even read.
        let expected = if is_exit && self.has_stack_failed { top.wrapping_sub(SAVED_BYTES) } else { top };
        let left = expected.wrapping_sub(sp) as i32;
        let cause = if is_exit && left != 0 {
            self.go_to(self.last_in_body);
            let [more, less] = if left > 0 { ["pushed", "popped"] } else { ["popped", "pushed"] };
            format!(
                "unbalanced stack: the function ends with {} bytes more {more} than {less}",
                left.unsigned_abs()
            )
        } else if pc == RETURN_ADDRESS {
            format!(
                "unbalanced stack: this returns with {left} bytes on the stack. To return, branch to a label at the end"
            )
        } else if code.holds(pc, 2) || !self.is_code(pc) {
            cause
        } else {
            format!("{cause}, at 0x{pc:08x}, after a jump out of the function")
        };
        self.vm.fault(cause)
    }
}
