//! The `cryptolib` module: AES in the ECB and CBC modes.

use aes::cipher::{BlockCipherDecrypt, BlockCipherEncrypt, BlockSizeUser, KeyInit, consts::U16};
use aes::{Aes128, Aes256};

use crate::heap::Span;
use crate::native::{Args, Member, Members};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[Member::constant(q!(aes), types::AES)]];

pub(crate) const AES: TypeDef = TypeDef {
    construct: Some(construct),
    members: &[&[
        Member::function(q!(encrypt), 2..=3, |vm, args| process(vm, args, Direction::Encrypt)),
        Member::function(q!(decrypt), 2..=3, |vm, args| process(vm, args, Direction::Decrypt)),
    ]],
    ..TypeDef::named(q!(aes))
};

const ECB: u32 = 1;
const CBC: u32 = 2;
const BLOCK: usize = 16;

/// The board's object holds the round keys too.
const OBJECT_BYTES: usize = 304;
const MODE: u8 = 1;
/// Zero until the first use decides it.
const DIRECTION: u8 = 2;
const KEY_LEN: u8 = 3;
/// Byte offsets of the block that CBC chains from, and of the key.
const CHAIN_AT: u32 = 16;
const KEY_AT: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Direction {
    Encrypt = 1,
    Decrypt,
}

fn construct(vm: &mut Vm, _: Value, args: Args<'_>) -> Res {
    let args = args.only_positional(vm, 2..=3)?;
    let mode = vm.to_int(args[1])? as u32;
    if mode != ECB && mode != CBC {
        return Err(vm.value_error("mode"));
    }
    let this = vm.alloc(OBJECT_BYTES)?;
    let key = vm.to_buffer(args[0])?.span;
    if key.len != 16 && key.len != 32 {
        return Err(vm.value_error("key"));
    }
    match args.get(2).and_then(|vector| vector.given()).map(|vector| vm.to_buffer(vector)).transpose()? {
        Some(vector) if vector.span.len as usize == BLOCK => vm.mem.copy(vector.span, this + CHAIN_AT),
        None if mode == ECB => {}
        _ => return Err(vm.value_error("IV")),
    }
    vm.mem.copy(key, this + KEY_AT);
    vm.mem.write(this, [types::AES, Value(mode), Value(0), Value(key.len)]);
    Ok(Value(this))
}

fn process(vm: &mut Vm, args: &[Value], direction: Direction) -> Res {
    let this = vm.native_part(args[0]);
    let input = vm.to_buffer(args[1])?.span;
    if !(input.len as usize).is_multiple_of(BLOCK) {
        return Err(vm.value_error("blksize % 16"));
    }
    let output = match args.get(2) {
        Some(&buffer) => vm.to_writable(buffer)?,
        None => vm.alloc_text(input.len as usize)?,
    };
    if output.len < input.len {
        return Err(vm.value_error("output too small"));
    }
    if ![0, direction as u32].contains(&vm.mem.word(this, DIRECTION)) {
        return Err(vm.value_error("can't encrypt & decrypt"));
    }
    vm.mem.set_word(this, DIRECTION, direction as u32);
    let run = if vm.mem.word(this, KEY_LEN) == 16 { run::<Aes128> } else { run::<Aes256> };
    run(vm, this, direction, input, output.address)?;
    args.get(2).map_or_else(|| vm.finish_text(types::BYTES, output), |&buffer| Ok(buffer))
}

fn run<Cipher>(vm: &mut Vm, this: Value, direction: Direction, input: Span, output: u32) -> Res<()>
where
    Cipher: KeyInit + BlockCipherEncrypt + BlockCipherDecrypt + BlockSizeUser<BlockSize = U16>,
{
    let key = Span { address: this.0.wrapping_add(KEY_AT), len: vm.mem.word(this, KEY_LEN) };
    let cipher = Cipher::new_from_slice(vm.mem.bytes(key)).map_err(|_| vm.corrupt())?;
    let load = |vm: &Vm, address| {
        u128::from_ne_bytes(vm.mem.bytes(Span::new(address, BLOCK)).try_into().unwrap_or_default())
    };
    let (chain_address, is_chained) = (this.0.wrapping_add(CHAIN_AT), vm.mem.word(this, MODE) == CBC);
    for offset in (0..input.len).step_by(BLOCK) {
        let given = load(vm, input.address.wrapping_add(offset));
        let chain = if is_chained { load(vm, chain_address) } else { 0 };
        let (result, ciphertext) = match direction {
            Direction::Encrypt => {
                let mut block = (given ^ chain).to_ne_bytes().into();
                cipher.encrypt_block(&mut block);
                let encrypted = u128::from_ne_bytes(block.into());
                (encrypted, encrypted)
            }
            Direction::Decrypt => {
                let mut block = given.to_ne_bytes().into();
                cipher.decrypt_block(&mut block);
                (u128::from_ne_bytes(block.into()) ^ chain, given)
            }
        };
        vm.mem.write_bytes(output.wrapping_add(offset), &result.to_ne_bytes());
        vm.mem.write_bytes(chain_address, &ciphertext.to_ne_bytes());
        vm.charge_bytes(BLOCK)?;
    }
    Ok(())
}
