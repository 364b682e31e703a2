//! Compiling source for the board, and loading what was compiled.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use ferrule_compiler::bytecode::{self, Prelude};
use ferrule_compiler::debug::DebugInfo;
use ferrule_compiler::qstr::MAX_SHORT_BYTES;
use ferrule_compiler::{CodeKind, CompileError, CompiledModule, Constant, Mode, Profile, RawCode, mpy};
use rustc_hash::FxHashMap;

use super::op::Op;
use super::sites::Origins;
use super::translate::{Tables, translate};
use super::{Body, Code, CodeId, Malformed, Origin, Place, Signature};
use crate::interpreter::Compiled;
use crate::interpreter::thumb;
use crate::objects::table;
use crate::qstr::Qstr;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// The board's record of one function, besides its bytecode and its children.
const RAW_CODE_BYTES: usize = 16;
/// What a call takes of the Pico's C stack, besides its state. Fitted to the depths that it reaches.
const CALL_STACK_BYTES: u32 = 216;
pub(crate) const STATE_HEADER_BYTES: u32 = 20;
const MAX_STATE_ON_STACK: u32 = 44;
/// The ops and stack entries that translating a module may make, so that its time and memory are linear.
const BASE_ALLOWANCE: usize = 1 << 18;
const ALLOWANCE_PER_BYTE: usize = 8;

struct Loader {
    names: Vec<Qstr>,
    constants: Vec<Value>,
    words: FxHashMap<Value, u32>,
    globals: Value,
    context: Value,
    /// How many words of the context are in use.
    held: u32,
    ids: Vec<CodeId>,
    allowance: Cell<usize>,
    /// The text of the `ValueError` for code that cannot be translated.
    refusal: &'static str,
    /// Under a debugger: what it knows of the module, and its number for the file.
    debug: Option<(Arc<DebugInfo>, u32)>,
}

fn count_functions(code: &RawCode) -> usize {
    1 + code.children.iter().map(count_functions).sum::<usize>()
}

impl Vm {
    pub(crate) fn try_compile(
        &self,
        source: &[u8],
        name: &str,
        mode: Mode,
    ) -> Result<Rc<CompiledModule>, CompileError> {
        let is_interned = &|text: &[u8]| self.find_qstr(text).is_some();
        // Frozen code has no lines, and a name such as `<string>` is no file.
        let is_debugged = self.is_watched() && self.modules.optimize < 3 && !name.starts_with('<');
        let profile = Profile {
            is_interned,
            optimize: self.modules.optimize,
            debug: self.profiler.is_some() || is_debugged,
            ..Profile::for_board(self.board)
        };
        ferrule_compiler::compile(source, name, &profile, mode).map(Rc::new)
    }

    pub(crate) fn compile(&mut self, source: &[u8], name: &str, mode: Mode) -> Res<Rc<CompiledModule>> {
        self.try_compile(source, name, mode).map_err(|error| self.compile_exception(&error, name))
    }

    /// What the board raises for a file that does not compile.
    pub(crate) fn compile_exception(&mut self, error: &CompileError, file: &str) -> Raised {
        let Some(device) = &error.device else {
            return self.error(types::SYNTAX_ERROR, error.message.clone());
        };
        let class = self.find_qstr(device.exception.as_bytes()).and_then(|name| self.built_in(name));
        let class = class.filter(|&class| self.is_exception_type(class)).unwrap_or(types::SYNTAX_ERROR);
        let raised = self.error(class, device.text.clone());
        let function = device.function.as_ref().and_then(|name| self.intern(name.as_bytes()).ok());
        if device.line > 0
            && let Ok(file) = self.intern(file.as_bytes())
        {
            self.add_traceback(raised.0, file, device.line, function.map_or(Value::NULL, Value::qstr));
        }
        raised
    }

    /// The function that runs a module's top level with these globals.
    pub(crate) fn load(&mut self, module: Rc<CompiledModule>, globals: Value, names_are_global: bool) -> Res {
        self.load_module(module, globals, names_are_global, "a function is too large to run")
    }

    /// As `load`, for the contents of a `.mpy` file.
    pub(crate) fn load_mpy(&mut self, file: &[u8], globals: Value) -> Res {
        let module = mpy::read(file, &Profile::for_board(self.board));
        let module = module.map_err(|error| self.value_error(error.device_text()))?;
        self.load_module(Rc::new(module), globals, true, mpy::INCOMPATIBLE)
    }

    fn load_module(
        &mut self,
        module: Rc<CompiledModule>,
        globals: Value,
        names_are_global: bool,
        refusal: &'static str,
    ) -> Res {
        table::map(globals).add_flag(self, table::flag::WATCHED);
        let words = 1 + module.constants.len() + count_functions(&module.root);
        let context = Value(self.alloc(16 + words * 4 + module.qstrs.len() * 2)?);
        let (names, constants) = (Vec::with_capacity(module.qstrs.len()), Vec::with_capacity(words));
        let ids = Vec::with_capacity(words);
        let allowance = Cell::new(BASE_ALLOWANCE);
        let words = FxHashMap::default();
        let file = String::from_utf8_lossy(module.qstrs.first().map_or(&[][..], |file| file));
        let debug = module.root.debug.clone().and_then(|debug| Some((debug, self.debugged_file(&file)?)));
        let mut loader =
            Loader { names, constants, words, globals, context, held: 0, ids, allowance, refusal, debug };
        self.hold(&mut loader, globals);
        for name in &module.qstrs {
            loader.names.push(self.intern(name)?);
        }
        for constant in &module.constants {
            let value = self.new_constant(constant)?;
            self.hold(&mut loader, value);
            loader.constants.push(value);
            if let Constant::Int(_) = constant {
                loader.words.insert(value, self.to_wrapped_int(value)? as u32);
            }
        }
        let root = self.load_code(
            &mut loader,
            &module.root,
            Some(Origin { module: module.clone(), names_are_global }),
        );
        self.codes.modules.push((context, loader.ids));
        self.new_function(root?, Value::NULL, Value::NULL)
    }

    fn hold(&mut self, loader: &mut Loader, value: Value) {
        self.mem.set_item(loader.context.0, loader.held, value);
        loader.held += 1;
    }

    pub(crate) fn new_constant(&mut self, constant: &Constant) -> Res {
        match constant {
            Constant::None => Ok(Value::NONE),
            Constant::Bool(truth) => Ok((*truth).into()),
            Constant::Ellipsis => Ok(Value::ELLIPSIS),
            Constant::Int(number) => self.new_big_int(number),
            Constant::Float(number) => self.new_float(*number),
            Constant::Complex(real, imaginary) => self.new_complex(*real, *imaginary),
            Constant::Str(text) if text.len() <= MAX_SHORT_BYTES => self.intern(text).map(Value::from),
            Constant::Str(text) => self.new_str(text),
            Constant::Bytes(bytes) => self.new_bytes(bytes),
            Constant::Tuple(items) => {
                let items = items.iter().map(|item| self.new_constant(item)).collect::<Res<Vec<_>>>()?;
                self.new_tuple(&items)
            }
        }
    }

    fn load_code(&mut self, loader: &mut Loader, raw: &RawCode, origin: Option<Origin>) -> Res<CodeId> {
        let children =
            raw.children.iter().map(|child| self.load_code(loader, child, None)).collect::<Res<Vec<_>>>()?;
        let charge = self.alloc(RAW_CODE_BYTES + raw.bytecode.len() + 4 * children.len())?;
        self.hold(loader, Value(charge));
        let bytecode = charge + RAW_CODE_BYTES as u32;
        self.mem.write_bytes(bytecode, &raw.bytecode);
        loader.allowance.update(|left| left + ALLOWANCE_PER_BYTE * raw.bytecode.len());
        let code = loader.code(raw, &children, origin, bytecode, !self.board.hosted);
        let mut code = code.map_err(|Malformed| self.value_error(loader.refusal))?;
        if let Some(machine_code) = &raw.machine_code {
            let function = thumb::Function {
                address: self.alloc(machine_code.bytes.len())?,
                code: machine_code.clone(),
            };
            self.mem.write_bytes(function.address, &machine_code.bytes);
            self.mem.set_item(charge, 0, Value(function.address));
            let places = function.places();
            code.body =
                Body::new(vec![Op::MachineCode; places.len()], places, Vec::new(), thumb::REGISTER_COUNT);
            code.thumb = Some(function);
        }
        self.arm(&code);
        let id = self.codes.add(code);
        loader.ids.push(id);
        Ok(id)
    }
}

impl Loader {
    fn name(&self, index: u32) -> Result<Qstr, Malformed> {
        self.names.get(index as usize).copied().ok_or(Malformed)
    }

    fn signature(&self, prelude: &Prelude) -> Result<Signature, Malformed> {
        if prelude.n_def_pos_args > prelude.n_pos_args {
            return Err(Malformed);
        }
        Ok(Signature {
            names: prelude.arg_names.iter().map(|&name| self.name(name)).collect::<Result<_, _>>()?,
            positional: prelude.n_pos_args,
            defaults: prelude.n_def_pos_args,
            flags: prelude.flags,
            cells: prelude.cells.as_slice().into(),
        })
    }

    fn code(
        &self,
        raw: &RawCode,
        children: &[CodeId],
        origin: Option<Origin>,
        bytecode: u32,
        counts_spills: bool,
    ) -> Result<Code, Malformed> {
        let decoded = bytecode::decode(raw).map_err(|_| Malformed)?;
        let names_are_global = origin.as_ref().is_some_and(|origin| origin.names_are_global);
        let Self { names, constants, words, allowance, .. } = self;
        let (is_native, viper) =
            (matches!(raw.kind, CodeKind::Native | CodeKind::Viper), raw.viper_types.as_deref());
        let line_starts = raw.debug.as_ref().map_or(&[][..], |debug| &debug.stops);
        let origins = raw.debug.clone().zip(self.debug.clone()).map(|(function, (module, file))| Origins {
            function,
            module,
            viper: raw.viper_types.clone(),
            file,
        });
        let mut body = translate(
            &decoded,
            &Tables {
                names,
                constants,
                children,
                names_are_global,
                line_starts,
                origins,
                allowance,
                is_native,
                viper,
                words,
            },
        )?;
        if raw.kind == CodeKind::Assembler {
            body = Body::new(
                vec![Op::MachineCode],
                vec![Place { handler: None, ..body.places[0] }],
                Vec::new(),
                body.register_count,
            );
        }

        let prelude = &decoded.prelude;
        let flags = prelude.flags;
        let state_bytes =
            prelude.n_state.saturating_add(prelude.n_exc_stack.saturating_mul(3)).min(1 << 24) * 4;
        let is_large = state_bytes > MAX_STATE_ON_STACK && !is_native;
        let (is_on_stack, spills) = (!is_large && !flags.generator, counts_spills && is_large);
        let only_copies =
            !(flags.var_args || flags.var_keywords) && prelude.n_kwonly_args == 0 && prelude.cells.is_empty();
        Ok(Code {
            body,
            kind: raw.kind,
            compiled: Compiled::new(is_native),
            plain_arity: (only_copies || viper.is_some()).then_some(prelude.n_pos_args),
            stack_bytes: CALL_STACK_BYTES
                + if is_on_stack { (STATE_HEADER_BYTES + state_bytes).next_multiple_of(8) } else { 0 },
            state_bytes,
            spills,
            signature: self.signature(prelude)?,
            name: self.name(prelude.name)?,
            file: self.name(0)?,
            globals: self.globals,
            context: self.context,
            bytecode,
            origin,
            thumb: None,
        })
    }
}
