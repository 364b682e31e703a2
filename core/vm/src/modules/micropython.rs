//! The `micropython` module.

use std::io::Write;

use ferrule_machine::Stream;

use super::console;
use crate::heap::{BLOCK_BYTES, HEAP_START, Span};
use crate::native::{Member, Members};
use crate::types;
use crate::value::{Res, Value};
use crate::vm::Vm;

const BLOCKS_PER_LINE: usize = 64;
const FREE: u8 = b'.';

pub(super) const MEMBERS: Members = &[&[
    Member::function(q!("const"), 1..=1, |_, args| Ok(args[0])),
    Member::function(q!(opt_level), 0..=1, |vm, args| match args.first() {
        Some(&level) => {
            vm.modules.optimize = vm.to_int(level)?.try_into().unwrap_or(u8::MAX);
            Ok(Value::NONE)
        }
        None => Ok(Value::small(vm.modules.optimize.into())),
    }),
    Member::function(q!(mem_total), 0..=0, |vm, _| Ok(Value::small(usage(vm).total as i32)))
        .only_on(|board| board.hosted),
    Member::function(q!(mem_current), 0..=0, |vm, _| Ok(Value::small(usage(vm).current as i32)))
        .only_on(|board| board.hosted),
    Member::function(q!(mem_peak), 0..=0, |vm, _| Ok(Value::small(usage(vm).peak as i32)))
        .only_on(|board| board.hosted),
    Member::function(q!(schedule), 2..=2, |vm, args| match vm.schedule(args[0], args[1]) {
        true => Ok(Value::NONE),
        false => Err(vm.error(types::RUNTIME_ERROR, "schedule queue full")),
    }),
    Member::function(q!(mem_info), 0..=1, mem_info),
    Member::function(q!(qstr_info), 0..=1, qstr_info),
    Member::function(q!(stack_use), 0..=0, |vm, _| Ok(Value::small(vm.stack_use() as i32))),
    Member::function(q!(alloc_emergency_exception_buf), 1..=1, |vm, args| {
        let bytes = vm.to_int(args[0])?.try_into().unwrap_or(0);
        vm.modules.emergency_buffer = Span::new(vm.alloc(bytes)?, bytes);
        Ok(Value::NONE)
    })
    .only_on(|board| !board.hosted),
    Member::function(q!(heap_lock), 0..=0, |vm, _| {
        change_locks(vm, 1);
        Ok(Value::NONE)
    }),
    Member::function(q!(heap_unlock), 0..=0, |vm, _| Ok(change_locks(vm, -1))),
    Member::function(q!(kbd_intr), 1..=1, console::set_interrupt_character),
    Member::constant(q!(RingIO), types::RING_IO),
]];

/// The count wraps as the board's does, so one unlock too many locks the heap.
fn change_locks(vm: &mut Vm, by: i32) -> Value {
    vm.heap.change_policy(|policy| policy.locks = policy.locks.wrapping_add_signed(by) & 0x7fff);
    Value::small(vm.heap.policy().locks as i32)
}

/// The desktop port's counts of bytes, here in whole blocks. What the collector freed still counts as current.
struct Usage {
    total: u64,
    current: u64,
    peak: u64,
}

fn usage(vm: &mut Vm) -> Usage {
    let [released, swept] = vm.heap.freed_bytes();
    let current = vm.heap.used_bytes() as u64 + swept;
    vm.modules.peak_bytes = vm.modules.peak_bytes.max(current);
    Usage { total: current + released, current, peak: vm.modules.peak_bytes }
}

fn mem_info(vm: &mut Vm, args: &[Value]) -> Res {
    let mut out = Vec::new();
    if vm.board.hosted {
        let Usage { total, current, peak } = usage(vm);
        _ = writeln!(out, "mem: total={total}, current={current}, peak={peak}");
    }
    let (total, used) = (vm.heap.total_bytes(), vm.heap.used_bytes());
    let total_blocks = total / BLOCK_BYTES as usize;
    let of_length = |length| vm.heap.allocations().filter(|blocks| blocks.len() == length).count();
    let longest = vm.heap.allocations().map(|blocks| blocks.len()).max().unwrap_or(0);
    let longest_gap = vm.heap.blocks().longest_free();

    _ = writeln!(out, "stack: {} out of {}", vm.stack_use(), vm.board.stack_bytes);
    _ = writeln!(out, "GC: total: {total}, used: {used}, free: {}", total - used);
    _ = writeln!(
        out,
        " No. of 1-blocks: {}, 2-blocks: {}, max blk sz: {longest}, max free sz: {longest_gap}",
        of_length(1),
        of_length(2)
    );
    if !args.is_empty() {
        draw_heap(vm, &mut out, total_blocks);
    }
    vm.host.write(Stream::Stdout, &out);
    Ok(Value::NONE)
}

/// A character for each block.
fn draw_heap(vm: &Vm, out: &mut Vec<u8>, total_blocks: usize) {
    let mut picture = vec![FREE; total_blocks];
    for blocks in vm.heap.allocations() {
        picture[blocks.clone()].fill(b'=');
        picture[blocks.start] = match vm.type_of(Value(HEAP_START + blocks.start as u32 * BLOCK_BYTES)) {
            types::TUPLE => b'T',
            types::LIST => b'L',
            types::DICT => b'D',
            types::STR | types::BYTES => b'S',
            types::BYTEARRAY | types::ARRAY => b'A',
            types::FLOAT => b'F',
            types::FUNCTION => b'B',
            types::MODULE => b'M',
            _ => b'h',
        };
    }
    _ = writeln!(out, "GC memory layout; from {HEAP_START:x}:");
    let mut rest = &picture[..];
    while !rest.is_empty() {
        let free_lines = rest.iter().take_while(|&&block| block == FREE).count() / BLOCKS_PER_LINE;
        if free_lines >= 2 {
            _ = writeln!(out, "       ({free_lines} lines all free)");
            rest = &rest[free_lines * BLOCKS_PER_LINE..];
        } else {
            _ = write!(out, "{:08x}: ", (total_blocks - rest.len()) * BLOCK_BYTES as usize);
            out.extend(rest.split_off(..rest.len().min(BLOCKS_PER_LINE)).unwrap_or_default());
            out.push(b'\n');
        }
    }
}

fn qstr_info(vm: &mut Vm, args: &[Value]) -> Res {
    let texts = Vec::from_iter(vm.qstrs.in_heap().map(|text| vm.mem.bytes(text)));
    let text_bytes: usize = texts.iter().map(|text| text.len() + 1).sum();
    let (count, total_bytes) = (texts.len(), vm.qstrs.heap_bytes(&vm.heap));
    let pools = usize::from(count > 0);
    let mut out = Vec::new();
    _ = writeln!(
        out,
        "qstr pool: n_pool={pools}, n_qstr={count}, n_str_data_bytes={text_bytes}, n_total_bytes={total_bytes}"
    );
    if !args.is_empty() {
        out.extend(texts.iter().flat_map(|text| [&b"Q("[..], text, b")\n"].concat()));
    }
    vm.host.write(Stream::Stdout, &out);
    Ok(Value::NONE)
}
