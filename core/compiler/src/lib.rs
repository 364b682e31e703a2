//! MicroPython's compiler: folding, scopes and bytecode.
