//! From a [`Function`] to machine code, by Cranelift.

use std::sync::LazyLock;

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self, AbiParam, InstBuilder, MemFlagsData, Signature};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext, Variable};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use crate::function::{Cell, Condition, Conversion, Function, Instruction, Label, Operator, Ty, Val};

/// Whether this build can make machine code at all.
pub const IS_AVAILABLE: bool = true;

static HOST: LazyLock<Option<OwnedTargetIsa>> = LazyLock::new(|| {
    let mut flags = settings::builder();
    let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
    for (name, value) in [("opt_level", "none"), ("enable_verifier", verifies), ("unwind_info", "false")] {
        flags.set(name, value).ok()?;
    }
    cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()
});

/// Executable memory, which is freed with this.
pub struct MachineCode {
    module: Option<JITModule>,
    address: usize,
}

impl MachineCode {
    /// `None` if the host's processor is not supported, or its system gives no executable memory.
    pub fn compile(function: &Function) -> Option<Self> {
        let module = JITModule::new(JITBuilder::with_isa(HOST.clone()?, default_libcall_names()));
        let mut code = Self { module: Some(module), address: 0 };
        let module = code.module.as_mut()?;
        let mut context = module.make_context();
        let convention = module.isa().default_call_conv();
        context.func.signature = signature(convention, function.parameters.iter().map(|&ty| type_of(ty)));
        let id = module.declare_anonymous_function(&context.func.signature).ok()?;

        let mut scratch = FunctionBuilderContext::new();
        let mut writer = Writer::new(FunctionBuilder::new(&mut context.func, &mut scratch), function);
        function.instructions.iter().for_each(|instruction| writer.write(instruction));
        writer.builder.finalize(module.target_config());

        let defined = module.define_function(id, &mut context);
        debug_assert!(defined.is_ok(), "{defined:?}");
        defined.ok()?;
        module.finalize_definitions().ok()?;
        code.address = module.get_finalized_function(id).expose_provenance();
        Some(code)
    }

    /// Where to call it, for as long as this lives.
    pub fn address(&self) -> usize {
        self.address
    }
}

impl Drop for MachineCode {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: calling the address is unsafe in itself, and requires that this is alive.
            unsafe { module.free_memory() }
        }
    }
}

fn type_of(ty: Ty) -> ir::Type {
    match ty {
        Ty::Word => I32,
        Ty::Long => I64,
        Ty::Double => F64,
    }
}

fn signature(convention: CallConv, parameters: impl Iterator<Item = ir::Type>) -> Signature {
    // RISC-V passes even an unsigned word with its top bit repeated.
    let extends = cfg!(target_arch = "riscv64");
    let parameter = |ty| if extends && ty == I32 { AbiParam::new(ty).sext() } else { AbiParam::new(ty) };
    Signature {
        params: parameters.map(parameter).collect(),
        returns: vec![AbiParam::new(I64)],
        call_conv: convention,
    }
}

struct Writer<'a> {
    builder: FunctionBuilder<'a>,
    parameters: Vec<ir::Value>,
    /// One for each instruction so far.
    values: Vec<Option<ir::Value>>,
    variables: Vec<Variable>,
    /// Each label's block, and how many jumps to it are still to come.
    blocks: Vec<(ir::Block, u32)>,
    overflowed: Option<ir::Value>,
}

impl<'a> Writer<'a> {
    fn new(mut builder: FunctionBuilder<'a>, function: &Function) -> Self {
        let start = builder.create_block();
        builder.append_block_params_for_function_params(start);
        builder.switch_to_block(start);
        builder.seal_block(start);
        let blocks = Vec::from_iter(function.labels.iter().map(|label| {
            let block = builder.create_block();
            if label.is_cold {
                builder.set_cold_block(block);
            }
            (block, label.uses)
        }));
        Self {
            parameters: builder.block_params(start).to_vec(),
            values: Vec::with_capacity(function.instructions.len()),
            variables: function.variables.iter().map(|&ty| builder.declare_var(type_of(ty))).collect(),
            blocks,
            overflowed: None,
            builder,
        }
    }

    fn value(&self, value: Val) -> ir::Value {
        self.values[value.0 as usize].expect("the instruction has a result")
    }

    fn is_double(&self, value: ir::Value) -> bool {
        self.builder.func.dfg.value_type(value) == F64
    }

    fn block(&self, label: Label) -> ir::Block {
        self.blocks[label.0 as usize].0
    }

    /// Sealing a block at its last jump spares most variables a parameter there.
    fn count_jump(&mut self, label: Label) {
        let (block, left) = &mut self.blocks[label.0 as usize];
        *left -= 1;
        if *left == 0 {
            self.builder.seal_block(*block);
        }
    }

    fn write(&mut self, instruction: &Instruction) {
        let result = self.compute(instruction);
        if result.is_none() {
            self.act(instruction);
        }
        self.values.push(result);
    }

    fn compute(&mut self, instruction: &Instruction) -> Option<ir::Value> {
        Some(match *instruction {
            Instruction::Parameter(place) => self.parameters[place],
            Instruction::Constant(Ty::Double, bits) => self.builder.ins().f64const(f64::from_bits(bits)),
            Instruction::Constant(ty, bits) => self.builder.ins().iconst(type_of(ty), bits as i64),
            Instruction::Binary(operator, left, right) => {
                self.binary(operator, self.value(left), self.value(right))
            }
            Instruction::Checked(operator, left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                let (result, overflowed) = match operator {
                    Operator::Add => self.builder.ins().sadd_overflow(left, right),
                    Operator::Subtract => self.builder.ins().ssub_overflow(left, right),
                    _ => self.builder.ins().smul_overflow(left, right),
                };
                self.overflowed = Some(overflowed);
                result
            }
            Instruction::Overflowed => self.overflowed?,
            Instruction::Compare(condition, left, right) => {
                self.compare(condition, self.value(left), self.value(right))
            }
            Instruction::Convert(conversion, value) => self.convert(conversion, self.value(value)),
            Instruction::Select(test, then, otherwise) => {
                let [test, then, otherwise] = [test, then, otherwise].map(|it| self.value(it));
                self.builder.ins().select(test, then, otherwise)
            }
            Instruction::Load(cell, address, offset) => self.load(cell, self.value(address), offset),
            Instruction::Get(variable) => self.builder.use_var(self.variables[variable.0 as usize]),
            Instruction::Call(address, ref arguments) => {
                let (address, arguments) =
                    (self.value(address), Vec::from_iter(arguments.iter().map(|&it| self.value(it))));
                let function = &*self.builder.func;
                let types = arguments.iter().map(|&argument| function.dfg.value_type(argument));
                let signature = self.builder.import_signature(signature(function.signature.call_conv, types));
                let call = self.builder.ins().call_indirect(signature, address, &arguments);
                self.builder.inst_results(call)[0]
            }
            _ => return None,
        })
    }

    fn act(&mut self, instruction: &Instruction) {
        match *instruction {
            Instruction::Store(cell, address, offset, value) => {
                self.store(cell, self.value(address), offset, self.value(value))
            }
            Instruction::Set(variable, value) => {
                self.builder.def_var(self.variables[variable.0 as usize], self.value(value));
            }
            Instruction::Place(label) => self.builder.switch_to_block(self.block(label)),
            Instruction::Jump(label) => {
                let block = self.block(label);
                self.builder.ins().jump(block, &[]);
                self.count_jump(label);
            }
            Instruction::Branch(test, then, otherwise) => {
                let (test, blocks) = (self.value(test), [then, otherwise].map(|label| self.block(label)));
                self.builder.ins().brif(test, blocks[0], &[], blocks[1], &[]);
                self.count_jump(then);
                self.count_jump(otherwise);
            }
            Instruction::Return(result) => {
                let result = self.value(result);
                self.builder.ins().return_(&[result]);
            }
            _ => {}
        }
    }

    fn binary(&mut self, operator: Operator, left: ir::Value, right: ir::Value) -> ir::Value {
        let is_double = self.is_double(left);
        let ins = self.builder.ins();
        match operator {
            Operator::Add if is_double => ins.fadd(left, right),
            Operator::Subtract if is_double => ins.fsub(left, right),
            Operator::Multiply if is_double => ins.fmul(left, right),
            Operator::Divide if is_double => ins.fdiv(left, right),
            Operator::Add => ins.iadd(left, right),
            Operator::Subtract => ins.isub(left, right),
            Operator::Multiply => ins.imul(left, right),
            Operator::Divide => ins.udiv(left, right),
            Operator::And => ins.band(left, right),
            Operator::Or => ins.bor(left, right),
            Operator::Xor => ins.bxor(left, right),
            Operator::ShiftLeft => ins.ishl(left, right),
            Operator::ShiftRight => ins.sshr(left, right),
            Operator::ShiftRightUnsigned => ins.ushr(left, right),
            Operator::RotateRight => ins.rotr(left, right),
        }
    }

    fn compare(&mut self, condition: Condition, left: ir::Value, right: ir::Value) -> ir::Value {
        let (int, float) = match condition {
            Condition::Equal => (IntCC::Equal, FloatCC::Equal),
            Condition::NotEqual => (IntCC::NotEqual, FloatCC::NotEqual),
            Condition::Less => (IntCC::SignedLessThan, FloatCC::LessThan),
            Condition::LessEqual => (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Condition::More => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            Condition::MoreEqual => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
            Condition::Below => (IntCC::UnsignedLessThan, FloatCC::LessThan),
            Condition::BelowEqual => (IntCC::UnsignedLessThanOrEqual, FloatCC::LessThanOrEqual),
            Condition::Above => (IntCC::UnsignedGreaterThan, FloatCC::GreaterThan),
            Condition::AboveEqual => (IntCC::UnsignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        if self.is_double(left) {
            self.builder.ins().fcmp(float, left, right)
        } else {
            self.builder.ins().icmp(int, left, right)
        }
    }

    fn convert(&mut self, conversion: Conversion, value: ir::Value) -> ir::Value {
        let ins = self.builder.ins();
        match conversion {
            Conversion::TruthToWord => ins.uextend(I32, value),
            Conversion::ZeroExtend => ins.uextend(I64, value),
            Conversion::SignExtend => ins.sextend(I64, value),
            Conversion::LowWord => ins.ireduce(I32, value),
            Conversion::WordToDouble => ins.fcvt_from_sint(F64, value),
            Conversion::DoubleToWord => ins.fcvt_to_sint_sat(I32, value),
            Conversion::RoundToSingle => {
                let single = ins.fdemote(F32, value);
                self.builder.ins().fpromote(F64, single)
            }
        }
    }

    fn load(&mut self, cell: Cell, address: ir::Value, offset: i32) -> ir::Value {
        let (ins, flags) = (self.builder.ins(), MemFlagsData::new().with_notrap());
        match cell {
            Cell::U8 => ins.uload8(I32, flags, address, offset),
            Cell::I8 => ins.sload8(I32, flags, address, offset),
            Cell::U16 => ins.uload16(I32, flags, address, offset),
            Cell::I16 => ins.sload16(I32, flags, address, offset),
            Cell::Word => ins.load(I32, flags, address, offset),
            Cell::Long => ins.load(I64, flags, address, offset),
            Cell::Double => ins.load(F64, flags, address, offset),
            Cell::Single => {
                let single = ins.load(F32, flags, address, offset);
                self.builder.ins().fpromote(F64, single)
            }
        }
    }

    fn store(&mut self, cell: Cell, address: ir::Value, offset: i32, value: ir::Value) {
        let value = if cell == Cell::Single { self.builder.ins().fdemote(F32, value) } else { value };
        let (ins, flags) = (self.builder.ins(), MemFlagsData::new().with_notrap());
        match cell {
            Cell::U8 | Cell::I8 => ins.istore8(flags, value, address, offset),
            Cell::U16 | Cell::I16 => ins.istore16(flags, value, address, offset),
            _ => ins.store(flags, value, address, offset),
        };
    }
}
