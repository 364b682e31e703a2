//! JSON to values, without recursion: only the heap limits how deep they nest.

use crate::heap::Span;
use crate::objects::table;
use crate::objects::text::{self, utf8};
use crate::protocol::stream::Channel;
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

/// As on the board, a zero byte ends the text too.
const END: u8 = 0;

pub(super) fn loads(vm: &mut Vm, args: &[Value]) -> Res {
    let text = vm.to_buffer(args[0])?.span;
    vm.charge_bytes(text.len as usize)?;
    parse(vm, Reader { source: Source::Memory(text), current: END })
}

pub(super) fn load(vm: &mut Vm, args: &[Value]) -> Res {
    let channel = vm.reader(args[0])?;
    vm.with_stack_bytes(&[END], |vm, cell| {
        parse(vm, Reader { source: Source::Stream(channel, cell), current: END })
    })
}

enum Source {
    /// What is left to read.
    Memory(Span),
    /// With the byte that it is read into.
    Stream(Channel, Span),
}

struct Reader {
    source: Source,
    current: u8,
}

enum Token {
    Scalar(Value),
    /// An empty list or dict.
    Open(Value),
    /// Either bracket closes either kind.
    Close,
}

#[cold]
fn syntax_error(vm: &mut Vm) -> Raised {
    vm.value_error("syntax error in JSON")
}

fn parse(vm: &mut Vm, mut reader: Reader) -> Res {
    reader.take(vm)?;
    let value = vm.with_scratch(|vm, scratch| match reader.token(vm, scratch)? {
        Token::Scalar(value) => Ok(value),
        Token::Open(container) => reader.fill(vm, scratch, container).map(|()| container),
        Token::Close => Err(syntax_error(vm)),
    })?;
    while text::is_space(&reader.current) {
        reader.take(vm)?;
    }
    if reader.current == END { Ok(value) } else { Err(syntax_error(vm)) }
}

#[inline(never)]
fn read_byte(vm: &mut Vm, channel: Channel, cell: Span) -> Res<u8> {
    match channel.once(vm, cell)? {
        None => Err(vm.errno_error(crate::modules::errno::EAGAIN)),
        Some(0) => Ok(END),
        Some(_) => Ok(vm.mem.byte(cell.address)),
    }
}

impl Reader {
    /// Gives the current byte, and moves on.
    #[inline(always)]
    fn take(&mut self, vm: &mut Vm) -> Res<u8> {
        let next = match &mut self.source {
            Source::Memory(rest) if rest.len == 0 => END,
            Source::Memory(rest) => {
                let byte = vm.mem.byte(rest.address);
                *rest = Span { address: rest.address.wrapping_add(1), len: rest.len - 1 };
                byte
            }
            Source::Stream(channel, cell) => read_byte(vm, *channel, *cell)?,
        };
        Ok(std::mem::replace(&mut self.current, next))
    }

    /// Reads up to the bracket that closes `outermost`.
    fn fill(&mut self, vm: &mut Vm, scratch: &mut Vec<u8>, outermost: Value) -> Res<()> {
        let (mut open, mut key) = (smallvec::SmallVec::<[Value; 8]>::from_slice(&[outermost]), None);
        while let Some(&container) = open.last() {
            vm.tick()?;
            let token = self.token(vm, scratch)?;
            let (Token::Scalar(value) | Token::Open(value)) = token else {
                open.pop();
                continue;
            };
            let opens = matches!(token, Token::Open(_));
            if vm.is_object(container, types::LIST) {
                vm.list_push(container, value)?;
            } else if let Some(key) = key.take() {
                table::map(container).set(vm, key, value)?;
            } else if opens {
                return Err(syntax_error(vm));
            } else {
                key = Some(value);
            }
            open.extend(opens.then_some(value));
        }
        Ok(())
    }

    fn token(&mut self, vm: &mut Vm, scratch: &mut Vec<u8>) -> Res<Token> {
        while matches!(self.current, b',' | b':' | b' ' | b'\t' | b'\n' | b'\r') {
            self.take(vm)?;
        }
        scratch.clear();
        let scalar = match self.take(vm)? {
            b'[' => return vm.new_list(&[]).map(Token::Open),
            b'{' => return vm.new_dict(0).map(Token::Open),
            b']' | b'}' => return Ok(Token::Close),
            b'n' => self.word(vm, b"ull", Value::NONE),
            b't' => self.word(vm, b"rue", Value::TRUE),
            b'f' => self.word(vm, b"alse", Value::FALSE),
            b'"' => self.string(vm, scratch),
            first @ (b'-' | b'0'..=b'9') => self.number(vm, scratch, first),
            _ => Err(syntax_error(vm)),
        };
        scalar.map(Token::Scalar)
    }

    fn word(&mut self, vm: &mut Vm, rest: &[u8], meaning: Value) -> Res {
        for &letter in rest {
            if self.take(vm)? != letter {
                return Err(syntax_error(vm));
            }
        }
        Ok(meaning)
    }

    fn string(&mut self, vm: &mut Vm, text: &mut Vec<u8>) -> Res {
        let limit = vm.text_limit();
        while text.len() <= limit {
            match self.take(vm)? {
                b'"' => return vm.new_str(text),
                END => return Err(syntax_error(vm)),
                b'\\' => self.escape(vm, text)?,
                byte => text.push(byte),
            }
        }
        Err(vm.out_of_memory(text.len()))
    }

    fn escape(&mut self, vm: &mut Vm, text: &mut Vec<u8>) -> Res<()> {
        match self.take(vm)? {
            b'b' => text.push(0x08),
            b'f' => text.push(0x0c),
            b'n' => text.push(b'\n'),
            b'r' => text.push(b'\r'),
            b't' => text.push(b'\t'),
            b'u' => {
                let mut code = 0;
                for _ in 0..4 {
                    // The board does not check that these are digits.
                    let digit = (self.take(vm)? | 0x20).wrapping_sub(b'0');
                    code = code << 4 | u32::from(if digit > 9 { digit.wrapping_sub(39) } else { digit });
                }
                utf8::encode(text, code);
            }
            other => text.push(other),
        }
        Ok(())
    }

    fn number(&mut self, vm: &mut Vm, text: &mut Vec<u8>, first: u8) -> Res {
        text.push(first);
        while matches!(self.current, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E') {
            text.push(self.take(vm)?);
            vm.check_text_size(text)?;
        }
        if text.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
            let number = ferrule_numbers::parse_float(text, vm.float);
            return number.map_err(|error| vm.value_error(error.to_string())).and_then(|x| vm.new_float(x));
        }
        match str::from_utf8(text).ok().and_then(|digits| digits.parse().ok()) {
            Some(number) => vm.new_int(number),
            None => vm.new_str(text).and_then(|digits| vm.call(types::INT, &[digits])),
        }
    }
}
