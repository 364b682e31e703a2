//! The names that every program can use without an import.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltinKind {
    Function,
    Class,
    Value,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Builtin {
    pub name: &'static str,
    pub kind: BuiltinKind,
    /// With their brackets. Square ones mark what may be left out. Empty where there is nothing to show.
    pub parameters: &'static str,
    /// A sentence or two of Markdown.
    pub summary: &'static str,
}

const fn function(name: &'static str, parameters: &'static str, summary: &'static str) -> Builtin {
    Builtin { name, kind: BuiltinKind::Function, parameters, summary }
}

const fn class(name: &'static str, parameters: &'static str, summary: &'static str) -> Builtin {
    Builtin { name, kind: BuiltinKind::Class, parameters, summary }
}

const fn exception(name: &'static str, summary: &'static str) -> Builtin {
    class(name, "", summary)
}

const fn value(name: &'static str, summary: &'static str) -> Builtin {
    Builtin { name, kind: BuiltinKind::Value, parameters: "", summary }
}

/// The builtins of a firmware with MicroPython's "extra features", sorted by name.
pub(crate) static EXTRA_FEATURES: &[Builtin] = &[
    exception("ArithmeticError", "The base of errors in arithmetic, such as `ZeroDivisionError`."),
    exception("AssertionError", "Raised when an `assert` fails."),
    exception("AttributeError", "Raised when an object lacks an attribute, or will not let it be set."),
    exception("BaseException", "The root of all exceptions. Catching it also catches Ctrl-C."),
    exception("EOFError", "Raised when input ends before anything was read."),
    value("Ellipsis", "The value of `...`."),
    exception("Exception", "The base of ordinary errors, and of your own."),
    exception("GeneratorExit", "Thrown into a generator that is being closed."),
    exception("ImportError", "Raised when a module, or a name in one, cannot be found."),
    exception("IndentationError", "A `SyntaxError` about indentation."),
    exception("IndexError", "Raised for an index outside a sequence."),
    exception("KeyError", "Raised for a key that is not in a dict or set."),
    exception("KeyboardInterrupt", "Raised on Ctrl-C. `except Exception` does not catch it."),
    exception("LookupError", "The base of `IndexError` and `KeyError`."),
    exception(
        "MemoryError",
        "Raised when the heap has no free run long enough, or is locked, as in a hard interrupt.",
    ),
    exception("NameError", "Raised for a name that has no value yet."),
    value("NotImplemented", "Returned by an operator method to let the other operand try."),
    exception(
        "NotImplementedError",
        "Raised for a feature that is left out, by a program or by MicroPython.",
    ),
    exception(
        "OSError",
        "Raised by files, sockets and peripherals. It has no subclasses here: test `errno`.",
    ),
    exception("OverflowError", "Raised when a number does not fit where it must go, often a machine word."),
    exception("RuntimeError", "Raised for errors with no better type, such as too deep a recursion."),
    exception("StopAsyncIteration", "Raised by `__anext__` to end an `async for`."),
    exception("StopIteration", "Raised by `next()` when an iterator has no more items."),
    exception("SyntaxError", "Raised when source text does not compile."),
    exception("SystemExit", "Ends the program quietly. `sys.exit()` raises it."),
    exception("TypeError", "Raised for a value of the wrong type, or a call with the wrong arguments."),
    exception("UnicodeError", "Raised when bytes are not valid UTF-8."),
    exception("ValueError", "Raised for a value of the right type that is not acceptable."),
    exception("ViperTypeError", "Raised when a viper function mixes its types wrongly."),
    exception("ZeroDivisionError", "Raised on dividing by zero, also with `%`."),
    function("__build_class__", "(body, name, *bases)", "Makes a class. The `class` statement calls it."),
    function(
        "__import__",
        "(name, globals=None, locals=None, fromlist=(), level=0)",
        "Imports a module by name.",
    ),
    function("__repl_print__", "(value)", "Shows a value as the prompt does."),
    function("abs", "(x)", "The size of a number, without its sign."),
    function("all", "(iterable)", "Whether no item is false."),
    function("any", "(iterable)", "Whether some item is true."),
    function("bin", "(n)", "An integer as binary digits, after `0b`."),
    class("bool", "(x=False)", "The truth of a value: `True` or `False`."),
    class("bytearray", "(source=0)", "Bytes that can be changed in place. With a number, that many zeros."),
    class("bytes", "(source=b'')", "Bytes that cannot be changed."),
    function("callable", "(x)", "Whether a value can be called."),
    function("chr", "(code)", "The character with a given code point."),
    class("classmethod", "(function)", "Makes a method take its class in place of an instance."),
    function("compile", "(source, filename, mode)", "Compiles text for `exec()` or `eval()` to run later."),
    class("complex", "(real=0, imag=0)", "A complex number."),
    function("delattr", "(obj, name)", "Removes the attribute that a string names."),
    class(
        "dict",
        "(items=(), **more)",
        "A table from keys to values. It does not keep the order of insertion.",
    ),
    function("dir", "([obj])", "The names in an object, or in the current namespace."),
    function("divmod", "(a, b)", "The pair `(a // b, a % b)`."),
    class("enumerate", "(iterable, start=0)", "Pairs each item with its count."),
    function(
        "eval",
        "(source[, globals[, locals]])",
        "The value of an expression given as text. It cannot see a function's variables.",
    ),
    function(
        "exec",
        "(source[, globals[, locals]])",
        "Runs statements given as text. They cannot see a function's variables.",
    ),
    function("execfile", "(path[, globals[, locals]])", "Runs a file in the current namespace."),
    class("filter", "(test, iterable)", "The items for which a function is true."),
    class("float", "(x=0.0)", "A floating-point number. On most boards it has 32 bits, about 7 digits."),
    class("frozenset", "(iterable=())", "A set that cannot be changed, and so can be a key."),
    function("getattr", "(obj, name[, default])", "Reads the attribute that a string names."),
    function("globals", "()", "The dict that holds this module's variables."),
    function("hasattr", "(obj, name)", "Whether an object has the attribute that a string names."),
    function("hash", "(x)", "The number by which dicts and sets file a value."),
    function(
        "help",
        "([obj])",
        "Prints what an object holds. `help('modules')` lists the firmware's modules.",
    ),
    function("hex", "(n)", "An integer as hexadecimal digits, after `0x`."),
    function("id", "(x)", "A number that tells objects apart. For one on the heap, its address."),
    function("input", "(prompt='')", "Waits for a typed line, and returns it without its line break."),
    class("int", "(x=0[, base])", "A whole number. Past 31 bits with its sign, it takes heap memory."),
    function(
        "isinstance",
        "(obj, classes)",
        "Whether an object is of a class, or of one in a tuple of classes.",
    ),
    function("issubclass", "(cls, classes)", "Whether a class derives from another, or from one in a tuple."),
    function("iter", "(iterable)", "An iterator over a value's items."),
    function("len", "(x)", "How many items a container has."),
    class("list", "(iterable=())", "A sequence that can be changed and can grow."),
    function("locals", "()", "The variables of a module or class body. A function's own are not in it."),
    class("map", "(function, *iterables)", "The results of a function on each item."),
    function("max", "(*values, key=None[, default])", "The largest of the arguments, or of one iterable."),
    class("memoryview", "(buffer)", "A window on a buffer. Slicing it does not copy the data."),
    function("min", "(*values, key=None[, default])", "The smallest of the arguments, or of one iterable."),
    function("next", "(iterator[, default])", "Takes one item from an iterator."),
    class("object", "()", "The base of every class."),
    function("oct", "(n)", "An integer as octal digits, after `0o`."),
    function(
        "open",
        "(file, mode='r')",
        "Opens a file. Close it, or use `with`, for writes to reach the flash.",
    ),
    function("ord", "(character)", "The code point of a character."),
    function(
        "pow",
        "(base, exponent[, modulus])",
        "`base ** exponent`, reduced by the modulus if there is one.",
    ),
    function(
        "print",
        "(*values, sep=' ', end='\\n', file=sys.stdout)",
        "Writes values as text. It takes no `flush`.",
    ),
    class(
        "property",
        "(fget=None, fset=None, fdel=None, doc=None)",
        "Makes an attribute that calls methods when it is read, set or deleted.",
    ),
    class("range", "([start,] stop[, step])", "Evenly spaced integers, up to but not including `stop`."),
    function("repr", "(x)", "A value as text, as the prompt would show it."),
    class("reversed", "(sequence)", "The items of a sequence, last first."),
    function("round", "(x[, digits])", "The nearest integer, or the nearest number with that many decimals."),
    class("set", "(iterable=())", "An unordered collection with no repeats."),
    function("setattr", "(obj, name, value)", "Sets the attribute that a string names."),
    class("slice", "", "The type of what `a:b` passes to `__getitem__`. It cannot be called."),
    function(
        "sorted",
        "(iterable, *, key=None, reverse=False)",
        "A new list of the items in order. Equal items may change places.",
    ),
    class("staticmethod", "(function)", "Makes a method take neither an instance nor a class."),
    class("str", "(x=''[, encoding])", "Text, stored as UTF-8."),
    function("sum", "(iterable, start=0)", "The total of the items."),
    class("super", "([cls, obj])", "Reaches the methods of a base class."),
    class("tuple", "(iterable=())", "A sequence that cannot be changed."),
    class("type", "(obj)", "The class of a value. With a name, bases and a dict, makes a class."),
    class("zip", "(*iterables)", "Tuples of one item from each iterable, until the shortest ends."),
];
