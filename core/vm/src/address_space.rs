//! Raw loads and stores at a board address: the one path of viper's pointers, of assembler, and of `machine.mem32`.

use ferrule_machine::Register;

use crate::heap::{HEAP_START, ROM_OBJECTS, ROM_TEXT, Span};
use crate::value::{Raised, Res};
use crate::vm::Vm;

/// An address below this is taken for a small number that was used as a pointer.
const NEAR_NULL: u32 = 0x1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Byte = 1,
    Half = 2,
    Word = 4,
}

impl Width {
    #[inline(always)]
    pub(crate) fn bytes(self) -> u32 {
        self as u32
    }
}

/// A load, or a store of the low bytes of a word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub(crate) address: u32,
    pub(crate) width: Width,
    pub(crate) stored: Option<u32>,
}

/// Why an access was not made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    Unaligned,
    ReadOnly,
    Outside,
    /// A register, or a use of one, that is not simulated.
    Hardware,
    /// A word that asks a pin for what is not simulated.
    PinControl,
}

impl Span {
    #[inline(always)]
    pub(crate) fn holds(self, address: u32, bytes: u32) -> bool {
        u64::from(address.wrapping_sub(self.address)) + u64::from(bytes) <= u64::from(self.len)
    }
}

impl Vm {
    /// Where an access is no more than that: the heap. It is the same for the whole run, and contiguous from
    /// `mem.pointer(range.address)` on. Compiled code may use it inline, within [`Vm::faults_on_unaligned`].
    pub(crate) fn plain_range(&self) -> Span {
        Span::new(HEAP_START, self.heap.total_bytes())
    }

    /// Whether an address must be a multiple of the width. The ESP32-C3 and ARMv7-M split such an access up.
    pub(crate) fn faults_on_unaligned(&self) -> bool {
        matches!(self.board.native_arch, "armv6m" | "xtensa" | "xtensawin")
    }

    /// Zero-extended. A bad address is a [fault](Vm::fault). A register may run a hard interrupt handler.
    pub(crate) fn load_raw(&mut self, address: u32, width: Width) -> Res<u32> {
        self.access_or_fault(Access { address, width, stored: None })
    }

    /// Stores the low bytes of `word`, on the terms of [`Vm::load_raw`].
    pub(crate) fn store_raw(&mut self, address: u32, width: Width, word: u32) -> Res<()> {
        self.access_or_fault(Access { address, width, stored: Some(word) }).map(drop)
    }

    pub(crate) fn access_or_fault(&mut self, access: Access) -> Res<u32> {
        self.access(access)?.map_err(|refusal| self.refuse(access, refusal))
    }

    /// Gives what a load read.
    pub(crate) fn access(&mut self, access: Access) -> Res<Result<u32, Refusal>> {
        let Access { address, width, stored } = access;
        let place = Span { address, len: width.bytes() };
        let is_in = |ranges: &[Span]| ranges.iter().any(|range| range.holds(address, place.len));
        // Built-ins lend buffers on the stack.
        let is_writable = is_in(&[self.plain_range(), self.frames.stack_in_use()]);
        if !is_writable && !is_in(&[ROM_TEXT, ROM_OBJECTS]) {
            return match self.register_at(address, width) {
                Some(register) => self.access_register(register, stored),
                None if self.is_hardware(address) => Ok(Err(Refusal::Hardware)),
                None => Ok(Err(Refusal::Outside)),
            };
        }
        Ok(if !address.is_multiple_of(place.len) && self.faults_on_unaligned() {
            Err(Refusal::Unaligned)
        } else if stored.is_some() && !is_writable {
            Err(Refusal::ReadOnly)
        } else {
            Ok(self.access_memory(access))
        })
    }

    /// Takes any address for one in RAM, which is safe for the host.
    #[inline(always)]
    pub(crate) fn access_memory(&mut self, Access { address, width, stored }: Access) -> u32 {
        let place = Span { address, len: width.bytes() };
        match stored {
            None => self.mem.bytes(place).iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)),
            Some(word) => {
                self.mem.write_bytes(address, &word.to_le_bytes()[..place.len as usize]);
                0
            }
        }
    }

    /// Only the GPIO registers are simulated.
    fn register_at(&self, address: u32, width: Width) -> Option<Register> {
        self.machine.register(address, width.bytes())
    }

    fn access_register(&mut self, register: Register, stored: Option<u32>) -> Res<Result<u32, Refusal>> {
        self.with_hardware(|machine, host| match stored {
            None => Ok(machine.read_register(register)),
            Some(word) => {
                machine.write_register(host, register, word).then_some(0).ok_or(Refusal::PinControl)
            }
        })
    }

    fn is_hardware(&self, address: u32) -> bool {
        self.machine.is_peripheral_address(address)
    }

    /// Refuses the address of a hardware register, which the VM would take for a place in RAM.
    pub(crate) fn to_memory_address(&mut self, address: u32) -> Res<u32> {
        if self.is_hardware(address) {
            return Err(self.not_simulated(&format!("the hardware at 0x{address:08x}")));
        }
        Ok(address)
    }

    /// The fault for an access that was not made.
    #[cold]
    fn refuse(&mut self, Access { address, width, stored }: Access, refusal: Refusal) -> Raised {
        let verb = if stored.is_some() { "write to" } else { "read from" };
        let what = format!("{}-bit {verb} 0x{address:08x}", 8 * width.bytes());
        self.fault(match refusal {
            Refusal::Unaligned => {
                format!("unaligned {what}: on this board the address must be a multiple of {}", width.bytes())
            }
            Refusal::ReadOnly => format!("{what}, which is read-only memory"),
            Refusal::Outside if address < NEAR_NULL => {
                format!(
                    "{what}, which is outside the simulated memory: a null pointer, or a number used as one"
                )
            }
            Refusal::Outside => format!("{what}, which is outside the simulated memory"),
            Refusal::Hardware => {
                format!(
                    "{what}, which is outside the simulated memory and is no register that Ferrule simulates"
                )
            }
            Refusal::PinControl => format!(
                "{what}: Ferrule does not simulate 0x{:08x} in a pin's control register yet",
                stored.unwrap_or(0)
            ),
        })
    }
}
