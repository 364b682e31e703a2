//! An interpreter for the Thumb code that the inline assembler writes.
