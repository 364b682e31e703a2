//! Lua 5.1's lexer, parser, scopes and code generator.
