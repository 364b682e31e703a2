//! A host that keeps a run's output, for tests.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;
use std::time::{Duration, SystemTime};

use ferrule_boards::Board;
use ferrule_machine::{Disk, Files, FlashFolder, Host, Input, PinChange, RunOptions, Stream};

#[derive(Default)]
pub struct Record {
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    pub pins: Vec<PinChange>,
    pub slept: Duration,
}

#[derive(Default)]
pub struct TestHost {
    pub disk: Disk,
    pub flash_folder: Option<FlashFolder>,
    pub input: VecDeque<Input>,
    /// Ctrl-C is pressed once, when this much has been printed.
    pub interrupt_after: Option<usize>,
    /// Ctrl-C is also pressed each time that the VM has looked for it this often.
    pub interrupt_period: Option<u32>,
    pub looks: u32,
    pub record: Rc<RefCell<Record>>,
}

impl Host for TestHost {
    fn write(&mut self, stream: Stream, bytes: &[u8]) {
        let record = &mut *self.record.borrow_mut();
        if stream == Stream::Stdout { &mut record.stdout } else { &mut record.stderr }
            .extend_from_slice(bytes);
    }

    fn read_input(&mut self) -> Input {
        self.input.pop_front().unwrap_or(Input::End)
    }

    fn poll_input(&mut self) -> Option<Input> {
        self.input.pop_front()
    }

    fn echoes_input(&self) -> bool {
        false
    }

    fn take_interrupt(&mut self) -> bool {
        let printed = self.record.borrow().stdout.len();
        self.looks += 1;
        self.interrupt_after.take_if(|after| printed >= *after).is_some()
            || self.interrupt_period.is_some_and(|period| self.looks.is_multiple_of(period))
    }

    fn sleep(&mut self, duration: Duration) -> Duration {
        self.record.borrow_mut().slept += duration;
        duration
    }

    fn now(&mut self) -> Duration {
        SystemTime::UNIX_EPOCH.elapsed().unwrap() + self.record.borrow().slept
    }

    fn files(&mut self) -> &mut dyn Files {
        &mut self.disk
    }

    fn flash_folder(&mut self) -> Option<&mut FlashFolder> {
        self.flash_folder.as_mut()
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        (name == "TZ").then(|| "UTC0".into())
    }

    fn pin_changed(&mut self, change: PinChange) {
        self.record.borrow_mut().pins.push(change);
    }
}

pub fn options(board: &'static Board, script_name: &str) -> RunOptions {
    RunOptions {
        board,
        script_name: script_name.into(),
        argv: vec![script_name.into()],
        search_path: vec![String::new(), ".frozen".into(), "lib".into()],
        heap_bytes: board.heap_bytes,
        fast: false,
        time_limit: None,
        ticks_near_wrap: false,
        parts: Vec::new(),
        collect_always: false,
        native_code: Default::default(),
    }
}
