//! Loads and stores. Each takes a cycle.

use super::{Core, Step};
use crate::instruction::{Block, Offset, Place, Reg};
use crate::{Bus, Fault, PC, SP, Stop, Width};

fn aligned<E>(address: u32, width: Width) -> Result<u32, Stop<E>> {
    if address.is_multiple_of(width as u32) {
        Ok(address)
    } else {
        Err(Stop::Fault(Fault::Unaligned(address)))
    }
}

impl<B: Bus> Core<'_, B> {
    #[inline(always)]
    fn begin_access(&mut self, base: Reg, address: u32) -> Step<B> {
        self.cycles += 1;
        if usize::from(base) == SP { self.bus.check_stack(address).map_err(Stop::Bus) } else { Ok(()) }
    }

    /// `base` is the register that the address came from.
    #[inline(always)]
    pub(super) fn load(&mut self, base: Reg, address: u32, width: Width) -> Step<B, u32> {
        self.begin_access(base, address)?;
        self.bus.load(address, width).map_err(Stop::Bus)
    }

    #[inline(always)]
    pub(super) fn store(&mut self, base: Reg, address: u32, width: Width, word: u32) -> Step<B> {
        self.begin_access(base, address)?;
        self.bus.store(address, width, word).map_err(Stop::Bus)
    }

    #[inline(always)]
    pub(super) fn set_loaded(&mut self, t: Reg, word: u32) -> Step<B> {
        if usize::from(t) == PC {
            return self.exchange(word);
        }
        self.set(t, word);
        Ok(())
    }

    /// Makes an access at a place, and then moves the base if the place says so.
    #[inline(always)]
    pub(super) fn at<T>(
        &mut self,
        at: Place,
        access: impl FnOnce(&mut Self, u32) -> Step<B, T>,
    ) -> Step<B, T> {
        let base = self.get(at.base);
        let (address, moved) = match at.offset {
            Offset::Plain(by) if usize::from(at.base) == PC => {
                ((base & !3).wrapping_add_signed(by.into()), None)
            }
            Offset::Plain(by) => (base.wrapping_add_signed(by.into()), None),
            Offset::Before(by) => (base.wrapping_add_signed(by.into()), Some(by)),
            Offset::After(by) => (base, Some(by)),
            Offset::Index(m, shift) => (base.wrapping_add(self.get(m) << shift), None),
        };
        let result = access(self, address)?;
        moved.into_iter().for_each(|by| self.set(at.base, base.wrapping_add_signed(by.into())));
        Ok(result)
    }

    /// Fills `words` from consecutive addresses, or stores them there.
    pub(super) fn transfer(&mut self, loads: bool, base: Reg, start: u32, words: &mut [u32]) -> Step<B> {
        let mut address = aligned(start, Width::Word)?;
        for word in words {
            if loads {
                *word = self.load(base, address, Width::Word)?;
            } else {
                self.store(base, address, Width::Word, *word)?;
            }
            address = address.wrapping_add(4);
        }
        Ok(())
    }

    pub(super) fn transfer_block(&mut self, loads: bool, block: Block, words: &mut [u32]) -> Step<B> {
        let (base, bytes) = (self.get(block.base), size_of_val(words) as u32);
        let end = if block.is_below { base.wrapping_sub(bytes) } else { base.wrapping_add(bytes) };
        self.transfer(loads, block.base, if block.is_below { end } else { base }, words)?;
        if block.moves_base {
            self.set(block.base, end);
        }
        Ok(())
    }

    pub(super) fn multiple(&mut self, loads: bool, list: u16, block: Block) -> Step<B> {
        let registers = || (0..16).filter(move |register| list >> register & 1 != 0);
        let words = &mut [0; 16][..list.count_ones() as usize];
        registers().zip(&mut *words).for_each(|(register, word)| *word = self.get(register));
        self.transfer_block(loads, block, words)?;
        registers()
            .zip(words)
            .filter(|_| loads)
            .try_for_each(|(register, word)| self.set_loaded(register, *word))
    }

    pub(super) fn pair(&mut self, loads: bool, t: [Reg; 2], at: Place) -> Step<B> {
        let mut words = t.map(|t| self.get(t));
        self.at(at, |core, address| core.transfer(loads, at.base, address, &mut words))?;
        t.into_iter().zip(words).filter(|_| loads).try_for_each(|(t, word)| self.set_loaded(t, word))
    }

    pub(super) fn load_exclusive(&mut self, width: Width, t: Reg, at: Place) -> Step<B> {
        let word = self.at(at, |core, address| core.load(at.base, aligned(address, width)?, width))?;
        self.cpu.is_exclusive = true;
        self.set_loaded(t, word)
    }

    /// As on a Cortex-M4, the monitor does not remember the address.
    pub(super) fn store_exclusive(&mut self, width: Width, status: Reg, t: Reg, at: Place) -> Step<B> {
        let succeeds = std::mem::take(&mut self.cpu.is_exclusive);
        self.at(at, |core, address| {
            let address = aligned(address, width)?;
            if succeeds { core.store(at.base, address, width, core.get(t)) } else { Ok(()) }
        })?;
        self.set(status, (!succeeds).into());
        Ok(())
    }
}
