//! What the compiler produces: the contents of a `.mpy` file.

use std::sync::Arc;

use num_bigint::BigInt;

use crate::asm::MachineCode;
use crate::debug::DebugInfo;
use crate::viper::Types;

#[derive(Clone, Debug, PartialEq)]
pub struct CompiledModule {
    /// The names and short strings that instructions refer to. Entry 0 is the source file's name.
    pub qstrs: Vec<Box<[u8]>>,
    pub constants: Vec<Constant>,
    pub root: RawCode,
}

/// The code of one module, class, function, lambda or comprehension.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RawCode {
    pub kind: CodeKind,
    /// The prelude and the instructions, exactly as in a `.mpy` file.
    pub bytecode: Vec<u8>,
    /// What `MakeFunction` and `MakeClosure` index.
    pub children: Vec<RawCode>,
    /// Present in a viper function.
    pub viper_types: Option<Arc<Types>>,
    /// Present in an `asm_thumb` function.
    pub machine_code: Option<Arc<MachineCode>>,
    /// Present if the profile asks for it.
    pub debug: Option<Arc<DebugInfo>>,
}

/// What the board would make of a function. Native and viper functions carry ordinary bytecode too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CodeKind {
    #[default]
    Bytecode,
    Native,
    Viper,
    /// Inline assembler. Its bytecode holds the name and the parameters, and none of the body.
    Assembler,
}

/// An entry of the constant table. A `Str` or an `Int` here may well be short or small.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    None,
    Bool(bool),
    Ellipsis,
    Int(BigInt),
    Float(f64),
    Complex(f64, f64),
    Str(Box<[u8]>),
    Bytes(Box<[u8]>),
    Tuple(Vec<Constant>),
}
