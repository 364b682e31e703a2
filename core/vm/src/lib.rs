//! A MicroPython virtual machine with a board's word size and heap.
