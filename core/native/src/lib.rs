//! Compiles native and viper functions for the host.
