//! Reading precompiled chunks.

use ferrule_lua::chunk::{ReadError, read, write};
use ferrule_lua::{Instruction, Listing, Op, Proto, compile};
use proptest::prelude::RngExt;

use crate::programs::{program, seeded};

#[test]
fn what_the_compiler_makes_is_valid_and_reads_back() {
    for seed in 0..300 {
        let proto = compile(program(seed, false).as_bytes(), b"@a.lua").unwrap();
        assert_eq!(read(&write(&proto)), Ok(proto), "seed {seed}");
    }
}

#[test]
fn a_damaged_chunk_is_refused_or_can_be_listed() {
    let mut refused = 0;
    for seed in 0..300 {
        let (mut bytes, mut rng) =
            (write(&compile(program(seed, false).as_bytes(), b"=a").unwrap()), seeded(seed));
        assert_eq!(read(&bytes[..rng.random_range(0..bytes.len())]), Err(ReadError::Truncated));
        for _ in 0..3 {
            let at = rng.random_range(0..bytes.len());
            bytes[at] = rng.random();
        }
        match read(&bytes) {
            Ok(proto) => assert!(Listing(proto).to_string().contains("RETURN")),
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100);
}

#[test]
fn unsafe_code_is_refused() {
    let i = Instruction::abc;
    let jump = |offset| i(Op::Jmp, 0, 0, 0).with_sbx(offset);
    let verdict = |code: &[Instruction]| {
        let inner =
            Proto { upvalue_count: 1, max_stack: 2, code: vec![i(Op::Return, 0, 1, 0)], ..Proto::default() };
        let code = [code, &[i(Op::Return, 0, 1, 0)]].concat();
        read(&write(&Proto { code, max_stack: 4, protos: vec![inner], ..Proto::default() })).err()
    };
    assert_eq!(verdict(&[jump(2), i(Op::Closure, 0, 0, 0), i(Op::Move, 0, 3, 0)]), None);
    for code in [
        &[i(Op::Move, 4, 0, 0)][..],
        &[i(Op::Add, 0, 0, 256)],
        &[i(Op::GetUpval, 0, 0, 0)],
        &[i(Op::Call, 1, 4, 1)],
        &[i(Op::Vararg, 0, 2, 0)],
        &[i(Op::Test, 0, 0, 0)],
        &[i(Op::LoadBool, 0, 0, 1)],
        &[Instruction(63)],
        &[jump(1)],
        &[jump(-2)],
        &[jump(1), i(Op::Closure, 0, 0, 0), i(Op::Move, 0, 3, 0)],
        &[i(Op::Closure, 0, 0, 0), i(Op::Move, 0, 4, 0)],
        &[i(Op::Call, 0, 0, 1)],
        &[i(Op::Call, 0, 1, 0)],
        &[i(Op::Call, 1, 1, 0), i(Op::Call, 1, 0, 1)],
        &[jump(1), i(Op::Call, 1, 1, 0), i(Op::Call, 0, 0, 1)],
    ] {
        assert_eq!(verdict(code), Some(ReadError::Code), "{code:?}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    let leaf = compile(b"", b"=a").unwrap();
    let deep = (0..200).fold(leaf.clone(), |inner, _| Proto { protos: vec![inner], ..leaf.clone() });
    assert_eq!(read(&write(&deep)), Err(ReadError::TooDeep));
}
