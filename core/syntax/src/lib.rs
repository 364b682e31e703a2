//! MicroPython's lexer, recovering parser and typed syntax tree.
