//! A Lua 5.1 virtual machine.
