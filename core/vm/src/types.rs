//! The built-in types: what each can do, and where its object is.

use ferrule_compiler::bytecode::BinaryOp;

use crate::heap::{ROM_OBJECTS, Span};
use crate::native::{Args, Members};
use crate::objects::*;
use crate::protocol::stream::StreamDef;
use crate::protocol::{Attribute, Style, Unary};
use crate::qstr::Qstr;
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The fields of a type object, built-in or not.
pub(crate) mod field {
    pub(crate) const FLAGS: u8 = 1;
    pub(crate) const NAME: u8 = 2;
    /// The built-in type whose slots serve this type's objects. For a built-in type, itself.
    pub(crate) const SLOTS: u8 = 3;
    /// A dict. For a built-in type it is null until it is first needed.
    pub(crate) const MEMBERS: u8 = 4;
    /// Null, one type, or a tuple of several.
    pub(crate) const BASES: u8 = 5;
    /// The built-in type, other than `object`, that a class derives from, or null.
    pub(crate) const NATIVE_BASE: u8 = 6;
}

pub(crate) mod flag {
    /// Made by `class`: its objects keep their attributes in a table.
    pub(crate) const CLASS: u32 = 1;
    /// Has a property, a descriptor, `__setattr__` or `__delattr__`.
    pub(crate) const ACCESSORS: u32 = 2;
    pub(crate) const SUBCLASSED: u32 = 4;
    pub(crate) const EXCEPTION: u32 = 8;
}

/// `this`, then the other operand. Gives `NOT_IMPLEMENTED` for an operator or operand that it lacks.
pub(crate) type BinarySlot = fn(&mut Vm, BinaryOp, Value, Value) -> Res;
pub(crate) type PrintSlot = fn(&mut Vm, &mut Vec<u8>, Value, Style) -> Res<()>;
pub(crate) type AttributeSlot = fn(&mut Vm, Value, Qstr) -> Res<Option<Attribute>>;
/// A null value deletes. False means that the object has no such attribute to change.
pub(crate) type SetAttributeSlot = fn(&mut Vm, Value, Qstr, Value) -> Res<bool>;
/// Object, index and value. A null value deletes. False means that the object does not support that.
pub(crate) type SetItemSlot = fn(&mut Vm, Value, Value, Value) -> Res<bool>;

/// The bytes behind an object, as the buffer protocol shows them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Buffer {
    pub(crate) span: Span,
    /// As `array` names the type of an item.
    pub(crate) typecode: u8,
    pub(crate) writable: bool,
}

/// A slot is only called with an object of its own type, never with an instance of a subclass.
/// `construct`, `call`, `next` and `attribute` may end in a `begin_*` call.
pub(crate) struct TypeDef {
    pub(crate) name: Qstr,
    pub(crate) base: Value,
    /// Takes the type that was called.
    pub(crate) construct: Option<fn(&mut Vm, Value, Args<'_>) -> Res>,
    pub(crate) call: Option<fn(&mut Vm, Value, Args<'_>) -> Res>,
    pub(crate) print: Option<PrintSlot>,
    /// Gives `NOT_IMPLEMENTED` for an operator that it lacks. A type with this slot and no `Hash` is unhashable.
    pub(crate) unary: Option<fn(&mut Vm, Unary, Value) -> Res>,
    /// Gets plain operators and comparisons, never `NotEqual`, and `In` with the container as `this`.
    pub(crate) binary: Option<BinarySlot>,
    /// Tried before `binary` for `+=` and the like, with the plain operator.
    pub(crate) in_place: Option<BinarySlot>,
    /// Tried last, for arithmetic only, with the right operand as `this`.
    pub(crate) reflected: Option<BinarySlot>,
    pub(crate) divmod: Option<fn(&mut Vm, Value, Value) -> Res>,
    /// Tried before `members`.
    pub(crate) attribute: Option<AttributeSlot>,
    pub(crate) set_attribute: Option<SetAttributeSlot>,
    pub(crate) item: Option<fn(&mut Vm, Value, Value) -> Res>,
    pub(crate) set_item: Option<SetItemSlot>,
    /// The words of a new iterator, its type first. A `for` loop keeps them in its registers.
    pub(crate) iter: Option<fn(&Vm, Value) -> [Value; 4]>,
    /// The next item, or `DONE`. A type with this slot is its own iterator.
    pub(crate) next: Option<fn(&mut Vm, Value) -> Res>,
    pub(crate) buffer: Option<fn(&Vm, Value) -> Buffer>,
    pub(crate) stream: Option<StreamDef>,
    /// Whether `x[a:b]` goes without a slice object in the heap.
    pub(crate) takes_passing_slice: bool,
    pub(crate) members: Members,
}

impl TypeDef {
    pub(crate) const fn named(name: Qstr) -> Self {
        Self {
            name,
            base: Value::NULL,
            construct: None,
            call: None,
            print: None,
            unary: None,
            binary: None,
            in_place: None,
            reflected: None,
            divmod: None,
            attribute: None,
            set_attribute: None,
            item: None,
            set_item: None,
            iter: None,
            next: None,
            buffer: None,
            stream: None,
            takes_passing_slice: false,
            members: &[],
        }
    }
}

const TYPE_BYTES: u32 = 32;

macro_rules! built_in_types {
    ($($name:ident = $def:expr,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($name),* }
        $(pub(crate) const $name: Value = Value(ROM_OBJECTS.address + Position::$name as u32 * TYPE_BYTES);)*
        static DEFS: &[TypeDef] = &[$($def),*];
    };
}

built_in_types! {
    OBJECT = instance::OBJECT,
    TYPE = class::TYPE,
    INSTANCE = instance::INSTANCE,
    SUPER = descriptor::SUPER,
    STATIC_METHOD = descriptor::STATIC_METHOD,
    CLASS_METHOD = descriptor::CLASS_METHOD,
    PROPERTY = descriptor::PROPERTY,
    NONE = singleton::NONE,
    SINGLETON = singleton::SINGLETON,
    MODULE = module::MODULE,
    CODE = function::CODE,
    CELL = function::CELL,
    FUNCTION = function::FUNCTION,
    GENERATOR_FUNCTION = function::GENERATOR_FUNCTION,
    CLOSURE = function::CLOSURE,
    BOUND_METHOD = function::BOUND_METHOD,
    BUILT_IN_FUNCTION = function::BUILT_IN_FUNCTION,
    FUNCTION_OF_0 = TypeDef::named(q!(function)),
    FUNCTION_OF_1 = TypeDef::named(q!(function)),
    FUNCTION_OF_2 = TypeDef::named(q!(function)),
    FUNCTION_OF_3 = TypeDef::named(q!(function)),
    CHECKED_FUNCTION = function::CHECKED_FUNCTION,
    GENERATOR = generator::GENERATOR,
    INDEXING_ITERATOR = instance::INDEXING_ITERATOR,
    LOCK = crate::modules::thread::LOCK,

    BASE_EXCEPTION = exception::kind(q!(BaseException), Value::NULL),
    GENERATOR_EXIT = exception::kind(q!(GeneratorExit), BASE_EXCEPTION),
    KEYBOARD_INTERRUPT = exception::kind(q!(KeyboardInterrupt), BASE_EXCEPTION),
    SYSTEM_EXIT = exception::kind(q!(SystemExit), BASE_EXCEPTION),
    EXCEPTION = exception::kind(q!(Exception), BASE_EXCEPTION),
    ARITHMETIC_ERROR = exception::kind(q!(ArithmeticError), EXCEPTION),
    OVERFLOW_ERROR = exception::kind(q!(OverflowError), ARITHMETIC_ERROR),
    ZERO_DIVISION_ERROR = exception::kind(q!(ZeroDivisionError), ARITHMETIC_ERROR),
    ASSERTION_ERROR = exception::kind(q!(AssertionError), EXCEPTION),
    ATTRIBUTE_ERROR = exception::kind(q!(AttributeError), EXCEPTION),
    EOF_ERROR = exception::kind(q!(EOFError), EXCEPTION),
    IMPORT_ERROR = exception::kind(q!(ImportError), EXCEPTION),
    LOOKUP_ERROR = exception::kind(q!(LookupError), EXCEPTION),
    INDEX_ERROR = exception::kind(q!(IndexError), LOOKUP_ERROR),
    KEY_ERROR = exception::kind(q!(KeyError), LOOKUP_ERROR),
    MEMORY_ERROR = exception::kind(q!(MemoryError), EXCEPTION),
    NAME_ERROR = exception::kind(q!(NameError), EXCEPTION),
    OS_ERROR = exception::kind(q!(OSError), EXCEPTION),
    RUNTIME_ERROR = exception::kind(q!(RuntimeError), EXCEPTION),
    NOT_IMPLEMENTED_ERROR = exception::kind(q!(NotImplementedError), RUNTIME_ERROR),
    STOP_ASYNC_ITERATION = exception::kind(q!(StopAsyncIteration), EXCEPTION),
    STOP_ITERATION = exception::kind(q!(StopIteration), EXCEPTION),
    SYNTAX_ERROR = exception::kind(q!(SyntaxError), EXCEPTION),
    INDENTATION_ERROR = exception::kind(q!(IndentationError), SYNTAX_ERROR),
    TYPE_ERROR = exception::kind(q!(TypeError), EXCEPTION),
    VIPER_TYPE_ERROR = exception::kind(q!(ViperTypeError), TYPE_ERROR),
    VALUE_ERROR = exception::kind(q!(ValueError), EXCEPTION),
    UNICODE_ERROR = exception::kind(q!(UnicodeError), VALUE_ERROR),

    BOOL = int::BOOL,
    INT = int::INT,
    FLOAT = float::FLOAT,
    COMPLEX = complex::COMPLEX,

    CONSOLE_TEXT = crate::modules::console::TEXT_STREAM,
    CONSOLE_BYTES = crate::modules::console::BYTE_STREAM,
    PIN = crate::modules::machine::pin::PIN,
    PIN_BOARD_NAMES = crate::modules::machine::pin::BOARD_NAMES,
    PIN_CPU_NAMES = crate::modules::machine::pin::CPU_NAMES,
    TEXT_FILE = crate::modules::files::file::TEXT,
    BINARY_FILE = crate::modules::files::file::BINARY,
    VFS_FLASH = crate::modules::files::filesystem::FLASH,
    VFS_POSIX = crate::modules::files::filesystem::POSIX,
    FOLDER_LISTING = crate::modules::files::filesystem::LISTING,
    ROOT_LISTING = crate::modules::files::mounts::ROOT_LISTING,
    POLL = crate::modules::select::POLL,
    SOCKET = crate::modules::socket::object::SOCKET,
    SSL_CONTEXT = crate::modules::socket::tls::CONTEXT,
    SSL_SOCKET = crate::modules::socket::tls::WRAPPED,
    WLAN = crate::modules::network::WLAN,
    TASK = crate::modules::asyncio::TASK,
    TASK_QUEUE = crate::modules::asyncio::queue::TASK_QUEUE,
    SLEEPER = crate::modules::asyncio::SLEEPER,
    UNSIMULATED = crate::modules::unsimulated::UNSIMULATED,

    STR = text::STR,
    BYTES = text::BYTES,
    STR_ITERATOR = text::STR_ITERATOR,
    BYTES_ITERATOR = text::BYTES_ITERATOR,
    BYTEARRAY = array::BYTEARRAY,
    ARRAY = array::ARRAY,
    MEMORYVIEW = array::MEMORYVIEW,
    ARRAY_ITERATOR = array::ITERATOR,
    IO_BASE = crate::modules::io::IO_BASE,
    STRING_IO = crate::modules::io::STRING_IO,
    BYTES_IO = crate::modules::io::BYTES_IO,
    RE_PATTERN = crate::modules::re::PATTERN,
    RE_MATCH = crate::modules::re::MATCH,
    SHA256 = crate::modules::hashlib::SHA256,
    SHA1 = crate::modules::hashlib::SHA1,
    MD5 = crate::modules::hashlib::MD5,
    AES = crate::modules::cryptolib::AES,
    DEFLATE_IO = crate::modules::deflate::DEFLATE_IO,
    RING_IO = crate::modules::ring_io::RING_IO,
    FRAME_BUFFER = crate::modules::framebuf::FRAME_BUFFER,
    C_STRUCT = crate::modules::uctypes::STRUCT,
    MEM = crate::modules::machine::memory::MEM,
    PIN_BASE = crate::modules::machine::signal::PIN_BASE,
    IRQ = crate::modules::machine::irq::IRQ,
    TIMER = crate::modules::machine::timer::TIMER,
    PIO = crate::modules::rp2::pio::PIO,
    STATE_MACHINE = crate::modules::rp2::state_machine::STATE_MACHINE,
    ADC = crate::modules::machine::adc::ADC,
    PWM = crate::modules::machine::pwm::PWM,
    RTC = crate::modules::machine::rtc::RTC,
    DAC = crate::modules::machine::adc::DAC,
    WDT = crate::modules::machine::power::WDT,
    I2C = crate::modules::machine::i2c::I2C,
    SOFT_I2C = crate::modules::machine::i2c::SOFT_I2C,
    SPI = crate::modules::machine::spi::SPI,
    SOFT_SPI = crate::modules::machine::spi::SOFT_SPI,
    UART = crate::modules::machine::uart::UART,
    TOUCH_PAD = crate::modules::machine::touch::TOUCH_PAD,
    PYB_ACCEL = crate::modules::pyb::inputs::ACCEL,
    NVS = crate::modules::esp::nvs::NVS,
    PYB_LED = crate::modules::pyb::outputs::LED,
    PYB_SERVO = crate::modules::pyb::outputs::SERVO,
    PYB_SWITCH = crate::modules::pyb::inputs::SWITCH,
    PYB_EXT_INT = crate::modules::pyb::inputs::EXT_INT,
    PYB_TIMER = crate::modules::pyb::timer::TIMER,
    PYB_CHANNEL = crate::modules::pyb::channel::CHANNEL,
    PYB_ADC = crate::modules::pyb::analog::ADC,
    PYB_ADC_ALL = crate::modules::pyb::analog::ADC_ALL,
    PYB_DAC = crate::modules::pyb::analog::DAC,
    PYB_I2C = crate::modules::pyb::buses::I2C,
    PYB_SPI = crate::modules::pyb::buses::SPI,
    SIGNAL = crate::modules::machine::signal::SIGNAL,

    LIST = list::LIST,
    LIST_ITERATOR = list::ITERATOR,
    TUPLE = tuple::TUPLE,
    TUPLE_ITERATOR = tuple::ITERATOR,
    DICT = dict::DICT,
    ORDERED_DICT = dict::ORDERED_DICT,
    SET = set::SET,
    RANGE_ITERATOR = range::ITERATOR,
    SLICE = slice::SLICE,
    ATTR_TUPLE = named_tuple::ATTR_TUPLE,
    NAMED_TUPLE = named_tuple::NAMED_TUPLE,
    DICT_VIEW = dict::VIEW,
    DICT_ITERATOR = dict::ITERATOR,
    FROZENSET = set::FROZENSET,
    SET_ITERATOR = set::ITERATOR,
    RANGE = range::RANGE,
    DEQUE = deque::DEQUE,
    DEQUE_ITERATOR = deque::ITERATOR,
    ENUMERATE = adapter::ENUMERATE,
    FILTER = adapter::FILTER,
    MAP = adapter::MAP,
    REVERSED = adapter::REVERSED,
    ZIP = adapter::ZIP,
}

/// The slots of a built-in type. Any other value gives those of `object`.
#[inline(always)]
/// Where the built-in types' objects are.
pub(crate) fn objects() -> Span {
    Span::new(OBJECT.0, DEFS.len() * TYPE_BYTES as usize)
}

pub(crate) fn def(built_in: Value) -> &'static TypeDef {
    DEFS.get((built_in.0.wrapping_sub(OBJECT.0) / TYPE_BYTES) as usize).unwrap_or(&DEFS[0])
}

impl Vm {
    /// Must be the first to allocate in ROM, where the constants above expect the types.
    pub(crate) fn load_types(&mut self) {
        self.in_rom(|vm| vm.try_alloc(DEFS.len() * TYPE_BYTES as usize));
        for (address, def) in (OBJECT.0..).step_by(TYPE_BYTES as usize).zip(DEFS) {
            let this = Value(address);
            let inherited = self.mem.word(def.base, field::FLAGS);
            let flags = if this == BASE_EXCEPTION { flag::EXCEPTION } else { inherited };
            self.mem.write(address, [TYPE, Value(flags), def.name.into(), this, Value::NULL, def.base]);
        }
    }

    #[inline(always)]
    pub(crate) fn type_of(&self, value: Value) -> Value {
        if value.is_address() {
            self.mem.field(value, 0)
        } else if value.is_small() {
            INT
        } else if value.as_qstr().is_some() {
            STR
        } else {
            match value {
                Value::NONE => NONE,
                Value::FALSE | Value::TRUE => BOOL,
                Value::ELLIPSIS | Value::NOT_IMPLEMENTED => SINGLETON,
                _ => OBJECT,
            }
        }
    }

    /// Whether `value` is an object in memory of exactly this type. A small int or a QSTR is not.
    #[inline(always)]
    pub(crate) fn is_object(&self, value: Value, of_type: Value) -> bool {
        value.is_address() && self.mem.field(value, 0) == of_type
    }

    #[inline(always)]
    pub(crate) fn has_flag(&self, of_type: Value, flag: u32) -> bool {
        self.mem.word(of_type, field::FLAGS) & flag != 0
    }

    /// Whether `value` is an instance of a class that a program defined.
    #[inline(always)]
    pub(crate) fn is_class_instance(&self, value: Value) -> bool {
        value.is_address() && self.has_flag(self.mem.field(value, 0), flag::CLASS)
    }

    /// The slots that serve objects of a type.
    #[inline(always)]
    pub(crate) fn slots(&self, of_type: Value) -> &'static TypeDef {
        def(self.mem.field(of_type, field::SLOTS))
    }

    #[inline(always)]
    pub(crate) fn slots_of(&self, value: Value) -> &'static TypeDef {
        self.slots(self.type_of(value))
    }

    pub(crate) fn name_of_type(&self, of_type: Value) -> Qstr {
        self.mem.field(of_type, field::NAME).as_qstr().unwrap_or(q!(""))
    }

    /// The name of the value's type, for a message.
    pub(crate) fn type_name(&self, value: Value) -> String {
        self.qstr_text(self.name_of_type(self.type_of(value)))
    }

    /// The dict of a type's own members.
    pub(crate) fn members_of(&mut self, of_type: Value) -> Res {
        if let Some(members) = self.mem.field(of_type, field::MEMBERS).present() {
            return Ok(members);
        }
        let built_in = self.mem.field(of_type, field::SLOTS);
        if self.mem.field(built_in, field::MEMBERS) == Value::NULL {
            let members = self.build_members(&[], def(built_in).members, &[])?;
            self.mem.set_field(built_in, field::MEMBERS, members);
        }
        Ok(self.mem.field(built_in, field::MEMBERS))
    }
}
