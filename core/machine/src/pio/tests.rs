use super::*;

const NOP: u16 = 0xa042;
const PULL: u16 = 0x80a0;
const PUSH: u16 = 0x8020;
const MOV_X_OSR: u16 = 0xa027;
const MOV_X_ONES: u16 = 0xa02b;
const MOV_ISR_X: u16 = 0xa0c1;
const PIN_HIGH: u16 = 0xe001;
const PIN_LOW: u16 = 0xe000;
const AUTOPUSH: u32 = 1 << 16;
const AUTOPULL: u32 = 1 << 17;
const PIN_0: PinGroup = PinGroup { base: 0, count: 1 };

fn delayed(word: u16, cycles: u16) -> u16 {
    word | cycles << 8
}

/// A block whose first machine is about to run `program`, which wraps at its end.
fn start(program: &[u16], adjust: impl FnOnce(&mut Config)) -> Block {
    let mut block = Block::new(0, 0);
    let offset = block.load(program).unwrap();
    let execution = (program.len() as u32 - 1) << 12;
    let mut config = Config { execution, shifting: 0, out_pins: PIN_0, set_pins: PIN_0, ..Config::default() };
    config.move_wrap(offset);
    adjust(&mut config);
    block.configure(0, config, offset);
    block.set_enabled(0, true);
    block
}

/// Runs up to a cycle. Gives the cycles that changed a pin, and how many were not skipped.
fn run(block: &mut Block, end: u64) -> (Vec<u64>, usize) {
    let (mut edges, mut work) = (Vec::new(), 0);
    while block.due() < end {
        let cycle = block.due();
        edges.extend((block.changing_pins(|it| it.run_cycle(cycle)).1 != 0).then_some(cycle));
        work += 1;
    }
    block.now = end * PARTS_PER_CYCLE;
    (edges, work)
}

#[test]
fn delays_count_and_wrapping_is_free() {
    let mut block = start(&[delayed(PIN_HIGH, 2), NOP, delayed(PIN_LOW, 31)], |_| ());
    assert_eq!(run(&mut block, 73).0, [0, 4, 36, 40, 72]);
}

#[test]
fn a_fractional_divider_spreads_its_cycles() {
    let mut block = start(&[PIN_HIGH, PIN_LOW], |config| config.divider = 640);
    assert_eq!(run(&mut block, 13).0, [0, 2, 5, 7, 10, 12]);
}

#[test]
fn side_set_comes_before_a_stall_and_the_delay_after_it() {
    let (side_high, side_low) = (0x1800, 0x1000);
    let mut block = start(&[delayed(PULL, 7) | side_high, NOP, NOP | side_low], |config| {
        config.side_pins = Some(PIN_0);
        config.execution |= 1 << 30;
    });
    assert_eq!(run(&mut block, 1000), (vec![0], 2));
    block.put(0, 0);
    assert_eq!(run(&mut block, 2000).0, [1009, 1010]);
}

#[test]
fn side_set_can_turn_pins_around() {
    let mut block = start(&[NOP | 0x1000], |config| {
        config.side_pins = Some(PinGroup { base: 3, count: 1 });
        config.execution |= 1 << 29;
    });
    run(&mut block, 1);
    assert_eq!((block.outputs.directions, block.outputs.levels), (8, 0));
}

#[test]
fn autopull_stalls_once_and_then_leaves_no_gaps() {
    let mut block = start(&[0x6001], |config| config.shifting = AUTOPULL | 1 << 19 | 4 << 25);
    block.put(0, 0b0101);
    block.put(0, 0b1101);
    assert_eq!(run(&mut block, 100).0, [1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn autopush_stalls_on_a_full_fifo_and_loses_nothing() {
    for (join, depth) in [(0, 4), (2, 8)] {
        // `in x, 32`, `jmp x--, 0`
        let mut block = start(&[0x4020, 0x0040], |config| config.shifting = AUTOPUSH | join << 30);
        run(&mut block, 100);
        assert_eq!(block.machine(0).receive().level(), depth);
        for count in 0..20u32 {
            assert_eq!(block.get(0), Some(count.wrapping_neg()));
            run(&mut block, 200 + 100 * u64::from(count));
        }
    }
}

#[test]
fn an_instruction_from_the_osr_takes_its_own_cycle_and_delay() {
    let mut block = start(&[PULL, delayed(0x60e0, 9), PIN_LOW], |_| ());
    block.put(0, delayed(PIN_HIGH, 3).into());
    assert_eq!(run(&mut block, 100).0, [2, 6]);
}

#[test]
fn a_flag_reaches_another_machine_in_the_next_cycle() {
    // `irq wait 5`, and `wait 1 irq 4 rel` on machine 1.
    let mut block = start(&[delayed(NOP, 9), 0xc025, PIN_HIGH, PULL], |_| ());
    let offset = block.load(&[0x20d4, PIN_HIGH, PULL]).unwrap();
    block.configure(1, Config { set_pins: PinGroup { base: 1, count: 1 }, ..Config::default() }, offset);
    block.set_enabled(1, true);
    assert_eq!((run(&mut block, 100).0, block.outputs.flags), (vec![12, 13], 0));
}

#[test]
fn a_disabled_machine_keeps_its_delay_and_its_forced_instruction() {
    let mut block = start(&[delayed(NOP, 19), PIN_HIGH], |_| ());
    run(&mut block, 5);
    block.set_enabled(0, false);
    block.execute(0, PULL);
    run(&mut block, 50);
    block.put(0, 7);
    run(&mut block, 100);
    assert_eq!(block.machine(0).transmit().level(), 0);
    block.set_enabled(0, true);
    assert_eq!(run(&mut block, 200).0, [115]);
}

#[test]
fn programs_fill_the_memory_from_the_top() {
    let mut block = Block::new(0, 0);
    assert_eq!([20, 13, 12, 1].map(|len| block.load(&vec![1; len])), [Some(12), None, Some(0), None]);
    assert_eq!(block.memory[11..13], [1, 13]);
    block.unload(12, 20);
    assert_eq!(block.load(&[NOP]), Some(31));
}

#[test]
fn a_counting_loop_is_skipped_and_ends_on_time() {
    let mut block = start(&[PULL, MOV_X_OSR, delayed(NOP, 1), 0x0042, PIN_HIGH], |_| ());
    block.put(0, u32::MAX);
    let (edges, work) = run(&mut block, 1 << 40);
    assert_eq!(edges, [2 + (3 << 32)]);
    assert!(work < 20, "{work}");
}

#[test]
fn a_loop_that_times_a_pulse_is_skipped() {
    // Counts X down, every other cycle, until the pin is high.
    let mut block = start(&[0x00c2, 0x0040, MOV_ISR_X, PUSH], |_| ());
    block.execute(0, MOV_X_ONES);
    let (_, work) = run(&mut block, 2_000_000_000);
    block.sense(1);
    run(&mut block, 2_000_000_003);
    assert_eq!(block.get(0), Some(!1_000_000_000));
    assert!(work < 20, "{work}");
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (((self.0 >> 32) * u64::from(limit)) >> 32) as u32
    }

    /// Mostly what loops are made of, with jumps to somewhere near `address`.
    fn instruction(&mut self, address: u32) -> u16 {
        (match self.below(8) {
            0..=3 => self.below(8) << 5 | ((address + 1).saturating_sub(self.below(4)) % 32),
            4 => 0xe000 | self.below(3) << 5 | self.below(32),
            5 => NOP.into(),
            _ => self.below(1 << 16) & 0xe3ff,
        }) as u16
    }
}

/// Runs every instruction of every cycle.
fn plod(block: &mut Block, end: u64) {
    while block.now < end * PARTS_PER_CYCLE {
        let inputs = block.inputs();
        block.now += PARTS_PER_CYCLE;
        for machine in block.machines.iter_mut().filter(|machine| machine.due() < block.now) {
            machine.cycle(&block.memory, inputs, &mut block.outputs);
        }
    }
}

#[test]
fn skipping_changes_nothing_in_random_programs() {
    for seed in 0..400 {
        let random = &mut Random(seed);
        let mut quick = Block::new(0, 0);
        quick.load(&Vec::from_iter((0..32).map(|address| random.instruction(address))));
        for number in 0..=random.below(4) as usize {
            let config = Config {
                divider: PARTS_PER_CYCLE + u64::from(random.below(2) * random.below(600)),
                shifting: random.below(1 << 30),
                out_pins: PIN_0,
                side_pins: (random.below(3) == 0).then_some(PIN_0),
                ..Config::default()
            };
            quick.configure(number, config, random.below(32));
            quick.set_enabled(number, true);
        }
        let (mut plain, mut end) = (quick.clone(), 0);
        for _ in 0..12 {
            end += u64::from(random.below(300));
            run(&mut quick, end);
            plod(&mut plain, end);
            let (action, number, word) = (random.below(5), random.below(4) as usize, random.below(u32::MAX));
            let [quick, plain] = [&mut quick, &mut plain].map(|block| {
                match action {
                    0 => _ = block.put(number, word % 200),
                    1 => _ = block.get(number),
                    2 => block.sense(word),
                    3 => block.execute(number, word as u16),
                    _ => {}
                }
                let mut settled = block.clone();
                settled.clear_flags(0);
                let machines = settled.machines.map(|it| (it.core.registers, it.core.receive, it.due()));
                (settled.outputs, machines)
            });
            assert_eq!(quick, plain, "seed {seed}, cycle {end}");
        }
    }
}
