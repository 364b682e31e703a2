//! The state of one run.

use ferrule_boards::{Board, ErrorTexts};
use ferrule_machine::{Host, Machine};
use ferrule_numbers::FloatWidth;
use ferrule_numbers::limbs::Limb;
use rustc_hash::FxHashMap;

use crate::RunOptions;
use crate::code::{Caches, Codes};
use crate::heap::{Heap, Memory, Span};
use crate::interpreter::{Compiler, Frames, Threads};
use crate::modules::Modules;
use crate::native::Native;
use crate::qstr::{Pool, Qstr};
use crate::value::{Res, Value};

/// A new field needs its name in `debug/snapshot.rs`.
pub(crate) struct Vm {
    pub(crate) mem: Memory,
    /// What is left until the next poll: see `clock`.
    pub(crate) budget: i32,
    /// What the budget was when time was last counted.
    pub(crate) granted: i32,
    pub(crate) float: FloatWidth,
    pub(crate) heap: Heap,
    pub(crate) frames: Frames,
    pub(crate) threads: Threads,
    pub(crate) qstrs: Pool,
    pub(crate) codes: Codes,
    pub(crate) caches: Caches,
    pub(crate) compiler: Compiler,
    /// What built-in function objects index.
    pub(crate) natives: Vec<&'static Native>,
    /// The dict of the module or class body that is running.
    pub(crate) locals: Value,
    /// What the last generator to finish returned.
    pub(crate) returned: Value,
    /// An exception to raise in the generator that was just resumed.
    pub(crate) thrown: Value,
    /// Where arithmetic on big ints works out a result. It is kept for its capacity.
    pub(crate) spare_limbs: Vec<Limb>,
    /// See [`Vm::with_scratch`].
    pub(crate) scratch: Vec<u8>,
    /// The bytes of half-printed text that wait for a `__repr__` or a `__str__`.
    pub(crate) waiting_text: usize,
    pub(crate) rom: Rom,
    pub(crate) modules: Modules,
    /// What ends the run where the board would freeze.
    pub(crate) fault: Option<crate::Uncaught>,
    pub(crate) profiler: Option<Box<crate::profile::Profiler>>,
    pub(crate) debugger: Option<Box<crate::debug::Debugger>>,
    pub(crate) board: &'static Board,
    pub(crate) machine: Machine,
    pub(crate) host: Box<dyn Host>,
}

/// Objects that exist once, outside the heap.
#[derive(Clone, Default)]
pub(crate) struct Rom {
    pub(crate) empty_tuple: Value,
    pub(crate) empty_bytes: Value,
    /// The address of the str of each ASCII character, or of null until it is interned.
    pub(crate) characters: u32,
    /// The built-in part of every instance of `IOBase`.
    pub(crate) io_base: Value,
    /// Stands in for any exception when the heap has no room for one.
    pub(crate) emergency_exception: Value,
    /// What `close()` throws into a generator.
    pub(crate) generator_exit: Value,
    /// Serves `buffer[a:b]`, which makes no slice object on the board.
    pub(crate) passing_slice: Value,
    /// Where each fixed error message was placed, by the address of its text.
    pub(crate) messages: FxHashMap<(usize, usize), Span>,
    /// The objects of built-in functions that are in no module or type, by their address.
    pub(crate) functions: FxHashMap<usize, Value>,
    /// The names of the firmware's tuples with fields, each list as a tuple.
    pub(crate) field_names: FxHashMap<&'static [Qstr], Value>,
}

impl Vm {
    pub(crate) fn new(options: &RunOptions, mut host: Box<dyn Host>) -> Self {
        let board = options.board;
        Self {
            mem: Memory::new(options.heap_bytes),
            budget: 0,
            granted: 0,
            float: board.float,
            heap: Heap::new(options.heap_bytes, options.collect_always),
            frames: Frames::main(board),
            threads: Threads::default(),
            qstrs: Pool::default(),
            codes: Codes::default(),
            caches: Caches::default(),
            compiler: Compiler::new(options.native_code),
            natives: Vec::new(),
            locals: Value::NULL,
            returned: Value::NONE,
            thrown: Value::NULL,
            spare_limbs: Vec::new(),
            scratch: Vec::new(),
            waiting_text: 0,
            rom: Rom::default(),
            modules: Modules::default(),
            fault: None,
            profiler: None,
            debugger: None,
            board,
            machine: options.machine(host.as_mut()),
            host,
        }
    }

    pub(crate) fn boot(&mut self, options: &RunOptions) -> Res<()> {
        // Starting up must not run into a poll, which would count its time.
        self.start_budget();
        self.load_types();
        self.load_static_qstrs();
        self.in_rom(crate::objects::make_singletons)?;
        // A heap of the user's own size is all for the program.
        if options.heap_bytes == self.board.heap_bytes {
            let kept = self.alloc(self.board.startup_bytes as usize)?;
            self.in_rom(|vm| vm.new_object([Value(kept)]))?;
        }
        self.load_modules(options)?;
        self.start_budget();
        self.start_profile();
        Ok(())
    }

    pub(crate) fn has_detailed_errors(&self) -> bool {
        self.board.error_texts == ErrorTexts::Detailed
    }
}
