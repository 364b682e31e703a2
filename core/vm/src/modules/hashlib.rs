//! The `hashlib` module. A hash keeps all its state in its object, which is as large as the board's.

use crate::heap::Span;
use crate::native::{Args, Member, Members};
use crate::types::{self, TypeDef};
use crate::value::{Res, Value};
use crate::vm::Vm;

pub(super) const MEMBERS: Members = &[&[
    Member::constant(q!(sha256), types::SHA256),
    Member::constant(q!(sha1), types::SHA1),
    Member::constant(q!(md5), types::MD5),
]];

const IS_FINAL: u8 = 1;
/// The count of bytes so far, in two words.
const COUNT: u8 = 2;
/// Byte offsets of the block that is being filled, and of the state's words.
const PARTIAL_AT: u32 = 16;
const STATE_AT: u32 = PARTIAL_AT + BLOCK as u32;
const BLOCK: usize = 64;

struct Algorithm<const WORDS: usize> {
    of_type: Value,
    object_bytes: usize,
    initial: [u32; WORDS],
    compress: fn(&mut [u32; WORDS], &[[u8; BLOCK]]),
    is_big_endian: bool,
}

const SHA256_ALGORITHM: Algorithm<8> = Algorithm {
    of_type: types::SHA256,
    object_bytes: 116,
    initial: [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19],
    compress: sha2::block_api::compress256,
    is_big_endian: true,
};

const SHA1_ALGORITHM: Algorithm<5> = Algorithm {
    of_type: types::SHA1,
    object_bytes: 100,
    initial: [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0],
    compress: sha1::block_api::compress,
    is_big_endian: true,
};

const MD5_ALGORITHM: Algorithm<4> = Algorithm {
    of_type: types::MD5,
    object_bytes: 96,
    initial: [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476],
    compress: md5::block_api::compress,
    is_big_endian: false,
};

macro_rules! hash_type {
    ($name:expr, $algorithm:expr) => {
        TypeDef {
            construct: Some(|vm, _, args| $algorithm.construct(vm, args)),
            members: &[&[
                Member::function(q!(update), 2..=2, |vm, args| $algorithm.update(vm, args[0], args[1])),
                Member::function(q!(digest), 1..=1, |vm, args| $algorithm.digest(vm, args[0])),
            ]],
            ..TypeDef::named($name)
        }
    };
}

pub(crate) const SHA256: TypeDef = hash_type!(q!(sha256), SHA256_ALGORITHM);
pub(crate) const SHA1: TypeDef = hash_type!(q!(sha1), SHA1_ALGORITHM);
pub(crate) const MD5: TypeDef = hash_type!(q!(md5), MD5_ALGORITHM);

fn unfinished(vm: &mut Vm, this: Value) -> Res {
    let this = vm.native_part(this);
    if vm.mem.word(this, IS_FINAL) == 0 { Ok(this) } else { Err(vm.value_error("hash is final")) }
}

fn count(vm: &Vm, this: Value) -> u64 {
    u64::from(vm.mem.word(this, COUNT + 1)) << 32 | u64::from(vm.mem.word(this, COUNT))
}

/// The bytes that wait for their block to fill.
fn partial(vm: &Vm, this: Value) -> Span {
    Span::new(this.0.wrapping_add(PARTIAL_AT), count(vm, this) as usize % BLOCK)
}

impl<const WORDS: usize> Algorithm<WORDS> {
    fn construct(&self, vm: &mut Vm, args: Args<'_>) -> Res {
        let args = args.only_positional(vm, 0..=1)?;
        let this = Value(vm.alloc(self.object_bytes)?);
        vm.mem.set_field(this, 0, self.of_type);
        vm.mem.write(this.0 + STATE_AT, self.initial.map(Value));
        if let Some(&data) = args.first() {
            self.update(vm, this, data)?;
        }
        Ok(this)
    }

    fn state(&self, vm: &Vm, this: Value) -> [u32; WORDS] {
        std::array::from_fn(|place| vm.mem.item(this.0.wrapping_add(STATE_AT), place as u32).0)
    }

    fn absorb(&self, vm: &mut Vm, this: Value, blocks: Span) {
        let mut state = self.state(vm, this);
        (self.compress)(&mut state, vm.mem.bytes(blocks).as_chunks().0);
        vm.mem.write(this.0.wrapping_add(STATE_AT), state.map(Value));
    }

    fn update(&self, vm: &mut Vm, this: Value, data: Value) -> Res {
        const STRIDE: usize = 256 * BLOCK;
        let this = unfinished(vm, this)?;
        let mut rest = vm.to_buffer(data)?.span;
        while rest.len > 0 {
            let waiting = partial(vm, this);
            let whole = rest.part(0, STRIDE.min(rest.len as usize / BLOCK * BLOCK));
            let taken = if waiting.len == 0 && whole.len > 0 {
                self.absorb(vm, this, whole);
                whole.len
            } else {
                let filling = rest.part(0, BLOCK - waiting.len as usize);
                vm.mem.copy(filling, waiting.end());
                self.absorb(vm, this, Span { len: waiting.len + filling.len, ..waiting });
                filling.len
            };
            let total = count(vm, this).wrapping_add(taken.into());
            vm.mem.set_word(this, COUNT, total as u32);
            vm.mem.set_word(this, COUNT + 1, (total >> 32) as u32);
            rest = rest.part(taken as usize, usize::MAX);
            vm.charge_bytes(taken as usize)?;
        }
        Ok(Value::NONE)
    }

    fn digest(&self, vm: &mut Vm, this: Value) -> Res {
        let this = unfinished(vm, this)?;
        vm.mem.set_word(this, IS_FINAL, 1);
        let bits = count(vm, this).wrapping_mul(8);
        let mut tail = [vm.mem.bytes(partial(vm, this)), &[0x80]].concat();
        tail.resize((tail.len() + 8).next_multiple_of(BLOCK) - 8, 0);
        tail.extend(if self.is_big_endian { bits.to_be_bytes() } else { bits.to_le_bytes() });
        let mut state = self.state(vm, this);
        (self.compress)(&mut state, tail.as_chunks().0);
        let words = state.map(if self.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes });
        vm.new_bytes(words.as_flattened())
    }
}
