//! Instructions from their bits to their effects.

use ferrule_thumb::{Bus, Cpu, Level, PC, Stop, Width};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Holds the code from address 0 on, and then bytes that equal their addresses.
struct Ram {
    bytes: Vec<u8>,
    code_end: u32,
    steps: u32,
}

impl Ram {
    fn with(code: &[u16]) -> Self {
        let start = code.iter().flat_map(|half| half.to_le_bytes());
        Self {
            bytes: start.chain(2 * code.len() as u8..=255).collect(),
            code_end: 2 * code.len() as u32,
            steps: 0,
        }
    }

    fn at(&mut self, address: u32, width: Width) -> Result<&mut [u8], ()> {
        self.bytes.get_mut(address as usize..).and_then(|rest| rest.get_mut(..width as usize)).ok_or(())
    }
}

impl Bus for Ram {
    type Error = ();

    fn fetch(&mut self, address: u32) -> Result<u16, ()> {
        if address < self.code_end {
            self.load(address, Width::Half).map(|half| half as u16)
        } else {
            Err(())
        }
    }

    fn load(&mut self, address: u32, width: Width) -> Result<u32, ()> {
        Ok(self.at(address, width)?.iter().rfold(0, |word, &byte| word << 8 | u32::from(byte)))
    }

    fn store(&mut self, address: u32, width: Width, word: u32) -> Result<(), ()> {
        self.at(address, width).map(|place| place.copy_from_slice(&word.to_le_bytes()[..width as usize]))
    }

    fn check_stack(&mut self, _: u32) -> Result<(), ()> {
        Ok(())
    }

    fn spend(&mut self, _: u32) -> bool {
        self.steps += 1;
        self.steps < 100
    }

    fn is_masked(&mut self) -> bool {
        false
    }

    fn set_masked(&mut self, _: bool) -> Result<(), ()> {
        Ok(())
    }

    fn exception(&mut self) -> u32 {
        0
    }
}

/// What it is in assembler, its code, `r0` and `r1` before, and `r0` and the flags NZCV after.
type Case = (&'static str, &'static [u16], [u32; 2], u32, u32);

const MAX: u32 = u32::MAX;
const TOP: u32 = 1 << 31;

const CASES: &[Case] = &[
    ("adds r0, r0, r1", &[0x1840], [TOP - 1, 1], TOP, 0b1001),
    ("adds r0, r0, r1", &[0x1840], [MAX, 1], 0, 0b0110),
    ("subs r0, r0, r1", &[0x1a40], [TOP, 1], TOP - 1, 0b0011),
    ("sbcs r0, r1", &[0x4188], [5, 5], MAX, 0b1000),
    ("rsbs r0, r1, #0", &[0x4248], [9, 0], 0, 0b0110),
    ("lsls r0, r1", &[0x4088], [1, 32], 0, 0b0110),
    ("lsls r0, r1", &[0x4088], [1, 33], 0, 0b0100),
    ("lsrs r0, r0, #0x20", &[0x0800], [TOP, 0], 0, 0b0110),
    ("asrs r0, r1", &[0x4108], [TOP, 200], MAX, 0b1010),
    ("rors r0, r1", &[0x41c8], [3, 33], TOP | 1, 0b1010),
    ("revsh r0, r1", &[0xbac8], [0, 0x1280], 0xffff_8012, 0),
    ("ldrsb r0, [r0, r1]", &[0x5640], [0x80, 1], 0xffff_ff81, 0),
    ("ldm r0, {r0, r1}", &[0xc803], [0x40, 0], 0x4342_4140, 0),
    ("nop; adr r0, #8", &[0xbf00, 0xa002], [0, 0], 12, 0),
    (
        "cmp r0, r1; ite eq; moveq r0, #0; addne r0, #1",
        &[0x4288, 0xbf0c, 0x2000, 0x3001],
        [MAX, 1],
        0,
        0b1010,
    ),
    ("cbz r1, #4; movs r0, #1", &[0xb101, 0x2001], [7, 0], 7, 0),
    ("eor r0, r1, #0xab00ab00", &[0xf081, 0x20ab], [0, 1], 0xab00_ab01, 0),
    ("rrxs r0, r1", &[0xea5f, 0x0031], [0, 3], 1, 0b0010),
    ("sbfx r0, r1, #4, #8", &[0xf341, 0x1007], [0, 0xf80f], 0xffff_ff80, 0),
    ("bfi r0, r1, #8, #4", &[0xf361, 0x200b], [0xffff, 0x12], 0xf2ff, 0),
    ("usat r0, #8, r1", &[0xf381, 0x0008], [0, 300], 255, 0),
    ("smull r1, r0, r0, r1", &[0xfb80, 0x1001], [MAX, 2], MAX, 0),
    ("strh r1, [r0, #-2]!; ldr r0, [r0]", &[0xf820, 0x1d02, 0x6800], [0x42, 0xbeef], 0x4342_beef, 0),
    (
        "vmov.f32 s0, #-2.500000e+00; vcvtr.s32.f32 s0, s0; vmov r0, s0",
        &[0xeeb8, 0x0a04, 0xeebd, 0x0a40, 0xee10, 0x0a10],
        [0, 0],
        MAX - 1,
        0,
    ),
    ("vdiv.f32 s0, s0, s0; vmov r0, s0", &[0xee80, 0x0a00, 0xee10, 0x0a10], [0, 0], 0x7fc0_0000, 0),
    (
        "vmov s0, r0; vcmp.f32 s0, #0; vmrs apsr_nzcv, fpscr",
        &[0xee00, 0x0a10, 0xeeb5, 0x0a40, 0xeef1, 0xfa10],
        [MAX, 0],
        MAX,
        0b0011,
    ),
];

#[test]
fn results_and_flags() {
    for &(text, code, [r0, r1], result, flags) in CASES {
        let (mut cpu, mut ram) = (Cpu::default(), Ram::with(code));
        (cpu.r[0], cpu.r[1]) = (r0, r1);
        assert_eq!(
            (cpu.run(&mut ram, Level::V7MWithFloat), cpu.r[PC]),
            (Stop::Bus(()), ram.code_end),
            "{text}"
        );
        assert_eq!((cpu.r[0], cpu.apsr() >> 28), (result, flags), "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    /// Nor does any panic.
    #[test]
    fn any_code_does_the_same_when_it_is_paused_after_each_instruction(
        code in prop::array::uniform4(prop_oneof![any::<u16>(), 0xe800u16.., 0xec00..0xef00u16, 0x0a00..0x0c00u16]),
        seeds in prop::array::uniform4(prop_oneof![any::<u32>(), 0..256u32, Just(TOP), Just(MAX)]),
    ) {
        let mut words = std::array::from_fn(|place| seeds[place % 4]);
        words[PC] = 0;
        let (mut whole, mut paused) = (Cpu::from_words(&words), Cpu::from_words(&words));
        let end = whole.run(&mut Ram::with(&code), Level::V7MWithFloat);
        let mut ram = Ram { steps: 100, ..Ram::with(&code) };
        let paused_end = loop {
            match paused.run(&mut ram, Level::V7MWithFloat) {
                Stop::Spent if ram.steps < 200 => {}
                stop => break stop,
            }
        };
        prop_assert_eq!(Cpu::from_words(&whole.to_words()).to_words(), whole.to_words());
        prop_assert_eq!((paused_end, paused), (end, whole));
    }
}
