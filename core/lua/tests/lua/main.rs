//! Lua's front end, tested through source text.

mod chunks;
mod errors;
mod luac;
mod numbers;
mod programs;
mod trees;
