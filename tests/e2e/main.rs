//! End-to-end tests: the built `ferrule`, driven as a shell or an editor drives it.
//!
//! They are one program because linking is slow.

mod boards;
mod build;
mod check;
mod configuration;
mod dap_breakpoints;
mod dap_history;
mod dap_long_runs;
mod dap_protocol;
mod dap_stepping;
mod dap_variables;
mod device;
mod install;
mod lsp_documents;
mod lsp_features;
mod lsp_protocol;
mod lsp_run;
mod lsp_workspace;
mod lua_commands;
mod lua_editing;
mod mpy;
mod mpy_cross;
mod network;
mod parts;
mod profile;
mod protocols;
mod repl;
mod run;
mod run_files;
mod serve;
mod support;
mod trace;
