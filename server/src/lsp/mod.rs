//! The language server. Protocol types stop here.
//!
//! A message passes from `transport` through `dispatch` to a handler in `backend`, which queues it for the
//! `workspace` thread. That thread alone changes documents and the database. It hands snapshots to the
//! threads that answer requests with `features`, and to the `publisher` of diagnostics. The `index` has a thread
//! and a database of its own.

mod api_files;
mod backend;
mod bytecode;
mod capabilities;
mod catalog;
mod convert;
mod dispatch;
mod editor;
mod features;
mod index;
mod install;
mod lane;
mod progress;
mod publisher;
mod run;
pub mod run_events;
mod run_process;
mod settings;
mod state;
pub mod transport;
mod workspace;

use std::process::ExitCode;

use ferrule_boards::Board;
use tower_lsp::LspService;

use self::backend::Backend;

/// Serves one editor until it says `exit` or goes away.
pub fn serve(board_flag: Option<&'static Board>) -> anyhow::Result<ExitCode> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    tune_allocator();
    let level = std::env::var("FERRULE_LOG").ok().and_then(|level| level.parse().ok());
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(level.unwrap_or(tracing::Level::WARN))
        .log_internal_errors(false)
        .init();

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let shut_down = runtime.block_on(async {
        let (service, socket) = LspService::build(|client| Backend::new(client, board_flag))
            .custom_method(backend::BOARDS_METHOD, Backend::boards)
            .custom_method(bytecode::METHOD, Backend::bytecode)
            .custom_method(run::INPUT_METHOD, Backend::run_input)
            .finish();
        dispatch::run(service, socket).await
    });
    // This drops every task, and waits for no thread.
    runtime.shutdown_background();
    Ok(if shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
fn tune_allocator() {
    let settings = [
        // Whichever thread asks first analyses an edit. With a heap per thread, each would keep room for that.
        (libc::M_ARENA_MAX, 1),
        // Each key frees the last analysis and makes one as large, so giving its pages back only costs time.
        (libc::M_TRIM_THRESHOLD, 16 << 20),
        (libc::M_MMAP_THRESHOLD, 4 << 20),
        (libc::M_MXFAST, 0),
    ];
    for (setting, value) in settings {
        // SAFETY: this sets one of the allocator's numbers, and no other thread has started yet.
        unsafe { libc::mallopt(setting, value) };
    }
}
