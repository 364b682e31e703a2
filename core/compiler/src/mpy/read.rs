//! Reading a `.mpy` file that may be cut off, corrupt or meant for another board.

use ferrule_numbers::{Int, parse_complex, parse_float, parse_int};
use ferrule_syntax::{MAX_NESTING, MAX_SOURCE_BYTES};

use super::{ARCHITECTURES, MAGIC, Tag, VERSION};
use crate::bytecode::{self, DecodeError, Instruction, Reader, Reference};
use crate::{CodeKind, CompiledModule, Constant, Profile, RawCode, qstr};

/// The board's text for most files that it refuses.
pub const INCOMPATIBLE: &str = "incompatible .mpy file";

/// Native code must have this minor version too.
const NATIVE_VERSION: u8 = 3;
/// In the header's third byte: flags for the processor follow.
const HAS_ARCH_FLAGS: u8 = 0x40;
/// Reading an integer takes more than linear time.
const MAX_DIGITS: u32 = 500_000;

/// Why a file cannot be loaded, in our words.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("it is not a .mpy file")]
    NotMpy,
    #[error("it has version {0} of the .mpy format, and MicroPython 1.29 reads only version {VERSION}")]
    Version(u8),
    #[error("it was built for small integers of {0} bits, which is more than the board has")]
    SmallIntBits(u8),
    #[error("its native code is for another version of MicroPython")]
    NativeVersion,
    #[error("its native code is for {0}, which the board cannot run")]
    Architecture(&'static str),
    #[error("it holds native code, which Ferrule cannot load")]
    Native,
    #[error("it is larger than the limit of {} MiB", MAX_SOURCE_BYTES >> 20)]
    TooLarge,
    #[error("its functions or constants nest deeper than the limit of {MAX_NESTING} levels")]
    TooDeep,
    #[error("a number in it is longer than the limit of {MAX_DIGITS} digits")]
    LongNumber,
    #[error("it is cut off")]
    CutOff,
    #[error("it is corrupt: {0}")]
    Corrupt(&'static str),
}

impl ReadError {
    /// The text of the `ValueError` that an import raises.
    pub fn device_text(&self) -> &'static str {
        match self {
            Self::Architecture(_) => "incompatible .mpy arch",
            Self::Native => "Ferrule cannot load native code from a .mpy file",
            _ => INCOMPATIBLE,
        }
    }
}

impl From<DecodeError> for ReadError {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::CutOff => Self::CutOff,
            _ => Self::Corrupt("a size is out of range"),
        }
    }
}

type Result<T> = std::result::Result<T, ReadError>;

/// The module in a file, with its floats read at the profile's width.
///
/// Every function of the result decodes, and every index and jump in it leads to something. Whether its
/// stack adds up is for whoever runs it to check. As on the board, bytes after the module are ignored.
pub fn read(bytes: &[u8], profile: &Profile<'_>) -> Result<CompiledModule> {
    if bytes.len() > MAX_SOURCE_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut reader = Reader::new(bytes);
    check_header(&mut reader, profile)?;
    let (qstr_count, constant_count) = (reader.uint()?, reader.uint()?);
    let mut file = File { reader, profile, qstr_count, constant_count };
    Ok(CompiledModule {
        qstrs: file.several(qstr_count, File::qstr)?,
        constants: file.several(constant_count, |file| file.constant(0))?,
        root: file.code(0)?,
    })
}

fn check_header(reader: &mut Reader<'_>, profile: &Profile<'_>) -> Result<()> {
    if reader.byte()? != MAGIC {
        return Err(ReadError::NotMpy);
    }
    let (version, features, small_int_bits) = (reader.byte()?, reader.byte()?, reader.byte()?);
    if version != VERSION {
        return Err(ReadError::Version(version));
    }
    if small_int_bits > profile.small_int_bits {
        return Err(ReadError::SmallIntBits(small_int_bits));
    }
    match usize::from((features & !HAS_ARCH_FLAGS) >> 2).checked_sub(1) {
        None if features & HAS_ARCH_FLAGS == 0 => Ok(()),
        None => Err(ReadError::Corrupt("it has flags for a processor, and names none")),
        Some(_) if features & 3 != NATIVE_VERSION => Err(ReadError::NativeVersion),
        Some(arch) if profile.native_arch.is_none_or(|own| can_run(own, arch)) => Err(ReadError::Native),
        Some(arch) => {
            Err(ReadError::Architecture(ARCHITECTURES.get(arch).unwrap_or(&"an unknown processor")))
        }
    }
}

/// Each Cortex-M runs the code of those before it.
fn can_run(own: &str, arch: usize) -> bool {
    let place = |name| ARCHITECTURES.iter().position(|&known| known == name);
    let oldest = if own.starts_with("armv7") { "armv6m" } else { own };
    (place(oldest)..=place(own)).contains(&Some(arch))
}

struct File<'a> {
    reader: Reader<'a>,
    profile: &'a Profile<'a>,
    qstr_count: u32,
    constant_count: u32,
}

fn deeper(depth: u32) -> Result<u32> {
    if depth > MAX_NESTING { Err(ReadError::TooDeep) } else { Ok(depth + 1) }
}

impl<'a> File<'a> {
    /// Reserves little ahead: each item takes a byte or more, so a false count soon meets the file's end.
    fn several<T>(&mut self, count: u32, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::with_capacity(count.min(64) as usize);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn text(&mut self, length: u32) -> Result<Box<[u8]>> {
        let text = self.reader.take(length as usize)?;
        if self.reader.byte()? != 0 {
            return Err(ReadError::Corrupt("a string does not end where it should"));
        }
        Ok(text.into())
    }

    fn qstr(&mut self) -> Result<Box<[u8]>> {
        let word = self.reader.uint()?;
        if word & 1 == 0 {
            return self.text(word >> 1);
        }
        let known = (word as usize >> 1).checked_sub(1).and_then(|index| qstr::STATIC.get(index));
        known.map(|text| text.as_bytes().into()).ok_or(ReadError::Corrupt("a built-in name does not exist"))
    }

    fn constant(&mut self, depth: u32) -> Result<Constant> {
        let (byte, width) = (self.reader.byte()?, self.profile.float);
        let tag = Tag::ALL.into_iter().find(|&tag| tag as u8 == byte);
        Ok(match tag.ok_or(ReadError::Corrupt("a constant is of no known type"))? {
            Tag::None => Constant::None,
            Tag::False => Constant::Bool(false),
            Tag::True => Constant::Bool(true),
            Tag::Ellipsis => Constant::Ellipsis,
            Tag::Str => Constant::Str(self.string()?),
            Tag::Bytes => Constant::Bytes(self.string()?),
            Tag::Int => match self.number(|text| parse_int(text, 10).ok())? {
                Int::Small(value) => Constant::Int(value.into()),
                Int::Big(value) => Constant::Int(value),
            },
            Tag::Float => Constant::Float(self.number(|text| parse_float(text, width).ok())?),
            Tag::Complex => {
                let value = self.number(|text| parse_complex(text, width).ok())?;
                Constant::Complex(value.re, value.im)
            }
            Tag::Tuple => {
                let (count, depth) = (self.reader.uint()?, deeper(depth)?);
                Constant::Tuple(self.several(count, |file| file.constant(depth))?)
            }
        })
    }

    fn string(&mut self) -> Result<Box<[u8]>> {
        let length = self.reader.uint()?;
        self.text(length)
    }

    fn number<T>(&mut self, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<T> {
        let length = self.reader.uint()?;
        if length > MAX_DIGITS {
            return Err(ReadError::LongNumber);
        }
        parse(self.reader.take(length as usize)?).ok_or(ReadError::Corrupt("a number cannot be read"))
    }

    fn code(&mut self, depth: u32) -> Result<RawCode> {
        let word = self.reader.uint()?;
        if word & 3 != 0 {
            return Err(ReadError::Corrupt("it has native code, and names no processor"));
        }
        let bytecode = self.reader.take(word as usize >> 3)?.to_vec();
        let children = if word & 4 == 0 {
            Vec::new()
        } else {
            let (count, depth) = (self.reader.uint()?, deeper(depth)?);
            self.several(count, |file| file.code(depth))?
        };
        let code = RawCode { kind: CodeKind::Bytecode, bytecode, children, ..RawCode::default() };
        self.check_references(&code)?;
        Ok(code)
    }

    fn check_references(&self, code: &RawCode) -> Result<()> {
        let decoded = bytecode::decode(code).map_err(|_| ReadError::Corrupt("a function is not bytecode"))?;
        let (prelude, instructions) = (&decoded.prelude, &decoded.instructions);
        let half_range = 1 << (self.profile.small_int_bits - 1);
        let is_too_wide = |located: &bytecode::Located| match located.instruction {
            Instruction::LoadConstSmallInt(value) => !(-half_range..half_range).contains(&value),
            _ => false,
        };
        if instructions.iter().any(is_too_wide) {
            return Err(ReadError::Corrupt("a small integer is too large"));
        }
        let names = [&prelude.name].into_iter().chain(&prelude.arg_names).map(|&name| Reference::Qstr(name));
        let cells = prelude.cells.iter().map(|&slot| Reference::Slot(slot.into()));
        let operands = instructions.iter().filter_map(|located| located.instruction.reference());
        let exists = |reference| match reference {
            Reference::Qstr(index) => index < self.qstr_count,
            Reference::Constant(index) => index < self.constant_count,
            Reference::Child(index) => (index as usize) < code.children.len(),
            Reference::Slot(slot) => slot < prelude.n_state,
            Reference::Target(offset) => instructions.binary_search_by_key(&offset, |it| it.offset).is_ok(),
        };
        if !names.chain(cells).chain(operands).all(exists) {
            return Err(ReadError::Corrupt("a function refers to something that does not exist"));
        }
        Ok(())
    }
}
