//! Writes a chunk.

use super::HEADER;
use crate::proto::{Constant, Proto};

/// The chunk for a function, with its debug information.
pub fn write(proto: &Proto) -> Vec<u8> {
    let mut writer = Writer(HEADER.to_vec());
    writer.function(proto, None);
    writer.0
}

struct Writer(Vec<u8>);

impl Writer {
    fn word(&mut self, word: u32) {
        self.0.extend(word.to_le_bytes());
    }

    fn string(&mut self, bytes: &[u8]) {
        self.0.extend((bytes.len() as u64 + 1).to_le_bytes());
        self.0.extend(bytes);
        self.0.push(0);
    }

    fn list<T>(&mut self, items: &[T], mut item: impl FnMut(&mut Self, &T)) {
        self.word(items.len() as u32);
        items.iter().for_each(|it| item(self, it));
    }

    fn function(&mut self, proto: &Proto, parent: Option<&Proto>) {
        if parent.is_some_and(|parent| parent.source == proto.source) {
            self.0.extend(0u64.to_le_bytes());
        } else {
            self.string(&proto.source);
        }
        self.word(proto.line_defined);
        self.word(proto.last_line_defined);
        self.0.extend([proto.upvalue_count, proto.parameter_count, proto.vararg, proto.max_stack]);
        self.list(&proto.code, |w, instruction| w.word(instruction.0));
        self.list(&proto.constants, Self::constant);
        self.list(&proto.protos, |w, child| w.function(child, Some(proto)));
        self.list(&proto.lines, |w, &line| w.word(line));
        self.list(&proto.locals, |w, local| {
            w.string(&local.name);
            w.word(local.start_pc);
            w.word(local.end_pc);
        });
        self.list(&proto.upvalue_names, |w, name| w.string(name));
    }

    fn constant(&mut self, constant: &Constant) {
        match constant {
            Constant::Nil => self.0.push(0),
            Constant::Boolean(value) => self.0.extend([1, u8::from(*value)]),
            Constant::Number(value) => {
                self.0.push(3);
                self.0.extend(value.to_le_bytes());
            }
            Constant::String(bytes) => {
                self.0.push(4);
                self.string(bytes);
            }
        }
    }
}
