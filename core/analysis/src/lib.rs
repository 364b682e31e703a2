//! Incremental analysis: diagnostics and editor features.
