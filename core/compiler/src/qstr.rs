//! QSTRs: the strings that MicroPython interns.

use std::sync::LazyLock;

use ferrule_syntax::{Symbol, TextSize, Tree};
use rustc_hash::FxHashMap;

use crate::Profile;

/// A string literal of at most this many bytes is always interned.
pub const MAX_SHORT_BYTES: usize = 10;

/// The QSTRs that every firmware has. A `.mpy` file names them by number, which is the index plus one.
#[rustfmt::skip]
pub const STATIC: &[&str] = &[
    "", "__dir__", "\n", " ", "*", "/", "<module>", "_", "__call__", "__class__", "__delitem__",
    "__enter__", "__exit__", "__getattr__", "__getitem__", "__hash__", "__init__", "__int__", "__iter__",
    "__len__", "__main__", "__module__", "__name__", "__new__", "__next__", "__qualname__", "__repr__",
    "__setitem__", "__str__", "ArithmeticError", "AssertionError", "AttributeError", "BaseException",
    "EOFError", "Ellipsis", "Exception", "GeneratorExit", "ImportError", "IndentationError", "IndexError",
    "KeyError", "KeyboardInterrupt", "LookupError", "MemoryError", "NameError", "NoneType",
    "NotImplementedError", "OSError", "OverflowError", "RuntimeError", "StopIteration", "SyntaxError",
    "SystemExit", "TypeError", "ValueError", "ZeroDivisionError", "abs", "all", "any", "append", "args",
    "bool", "builtins", "bytearray", "bytecode", "bytes", "callable", "chr", "classmethod", "clear",
    "close", "const", "copy", "count", "dict", "dir", "divmod", "end", "endswith", "eval", "exec", "extend",
    "find", "format", "from_bytes", "get", "getattr", "globals", "hasattr", "hash", "id", "index", "insert",
    "int", "isalpha", "isdigit", "isinstance", "islower", "isspace", "issubclass", "isupper", "items",
    "iter", "join", "key", "keys", "len", "list", "little", "locals", "lower", "lstrip", "main", "map",
    "micropython", "next", "object", "open", "ord", "pop", "popitem", "pow", "print", "range", "read",
    "readinto", "readline", "remove", "replace", "repr", "reverse", "rfind", "rindex", "round", "rsplit",
    "rstrip", "self", "send", "sep", "set", "setattr", "setdefault", "sort", "sorted", "split", "start",
    "startswith", "staticmethod", "step", "stop", "str", "strip", "sum", "super", "throw", "to_bytes",
    "tuple", "type", "update", "upper", "utf-8", "value", "values", "write", "zip",
];

/// The other long QSTRs that are built into mpy-cross.
#[rustfmt::skip]
const IN_MPY_CROSS: &[&str] = &[
    "Interpolation", "StopAsyncIteration", "UnicodeError", "ViperTypeError", "__build_class__",
    "__complex__", "__contains__", "__repl_print__", "__reversed__", "__template__", "__traceback__",
    "bound_method", "difference_update", "format_spec", "heap_unlock", "interpolations", "intersection",
    "intersection_update", "maximum recursion depth exceeded", "string.templatelib", "symmetric_difference",
    "symmetric_difference_update", "templatelib", "unpack_from", "vcvt_f32_s32", "vcvt_s32_f32",
];

/// The number by which a `.mpy` file names a static QSTR.
pub fn static_number(text: &[u8]) -> Option<u32> {
    static NUMBERS: LazyLock<FxHashMap<&[u8], u32>> =
        LazyLock::new(|| STATIC.iter().map(|text| text.as_bytes()).zip(1..).collect());
    NUMBERS.get(text).copied()
}

/// Whether the string literal at `offset` is loaded as a QSTR. A long one is, if it is interned by then.
pub(crate) fn is_qstr(
    tree: &Tree,
    text: Symbol,
    offset: TextSize,
    source_name: &str,
    profile: &Profile<'_>,
) -> bool {
    let bytes = tree.symbols.bytes(text);
    bytes.len() <= MAX_SHORT_BYTES
        || bytes.len() <= u8::MAX.into()
            && (tree.symbols.is_name_before(text, offset)
                || bytes == source_name.as_bytes()
                || static_number(bytes).is_some()
                || profile.cross && IN_MPY_CROSS.iter().any(|built_in| built_in.as_bytes() == bytes)
                || (profile.is_interned)(bytes))
}
