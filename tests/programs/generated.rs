//! Random viper and native functions must print the same, and take the same time, compiled and interpreted.

use ferrule_vm::{NativeCode, RunOptions};
use proptest::prelude::Rng as _;
use proptest::test_runner::{RngAlgorithm, TestRng};

use crate::host::{TestHost, options};

tests! {
    compiled_viper_equals_interpreted,
    compiled_native_equals_interpreted,
}

/// Each symbol and its alternatives. In those `<x>` is a symbol, and `{` and `}` enclose an indented block.
type Grammar = &'static [(&'static str, &'static [&'static str])];

const VIPER: Grammar = &[
    (
        "function",
        &["@micropython.viper\ndef f(a: int, b: int, buffer, u: uint):{\
        p8 = ptr8(buffer)\np16 = ptr16(buffer)\np32 = ptr32(buffer)\nc = 1\nmask = -1\nflag = a < b\nCROWD\n\
        for i in range(12):{<block>}\n<block>\nreturn a, b, c, u, flag}"],
    ),
    ("block", &["<statement>", "<statement>\n<statement>", "<statement>\n<statement>\n<block>"]),
    (
        "statement",
        &[
            "<name> = <int>",
            "<name> <operator>= <int>",
            "<name> <operator>= <int>",
            "u = <uint>",
            "flag = <test>",
            "<pointer>[<int> & 7] = <int>",
            "<pointer>[<index>] += <int>",
            "a, b = b, a",
            "c, p8[<index>] = <int>, c",
            "if <test>:{<name> <operator>= <atom>}",
            "if <test>:{<name> = <int>}\nelse:{<name> = <int>}",
            "if <test>:{<block>}\nelse:{<block>}",
            "for j in range(<int> & 3):{<block>}",
            "for k in range(5, 0, -2):{<statement>\nif <test>:{<escape>}\nc += k}",
            "try:{<block>\nif <test>:{raise ValueError(a)}}\nexcept ValueError:{<statement>}",
            "log.append(<int>)",
            "log.append(<uint>)",
            "buffer[<index>] = <int> & 255",
        ],
    ),
    ("escape", &["break", "continue"]),
    ("name", &["a", "b", "c"]),
    ("pointer", &["p8", "p16", "p32"]),
    ("index", &["0", "3", "7", "i & 7", "(i & 3) + 1", "(i & 3) + 4", "i % 5"]),
    ("atom", &["a", "b", "c", "i", "mask", "<name>", "<number>", "<number>"]),
    (
        "number",
        &[
            "0",
            "1",
            "2",
            "-1",
            "7",
            "31",
            "32",
            "33",
            "255",
            "256",
            "-1000",
            "65521",
            "0x3FFFFFFF",
            "int(0x7FFFFFFF)",
            "int(0x80000000)",
            "int(0xDEADBEEF)",
        ],
    ),
    ("operator", &["+", "-", "*", "&", "|", "^", "<<", ">>", "+", "^"]),
    (
        "int",
        &[
            "<atom>",
            "<atom>",
            "(int(<int>) <operator> <int>)",
            "(<name> <operator> <int>)",
            "(<int> <division> (<int> | 1))",
            "(<int> <division> <divisor>)",
            "-<int>",
            "~<int>",
            "<pointer>[<index>]",
            "int(<uint>)",
            "int(<test>)",
            "(<int> if <test> else <int>)",
            "int(helper(<int>, <int>))",
            "int(buffer[<index>])",
        ],
    ),
    ("division", &["//", "%"]),
    ("divisor", &["1", "2", "3", "7", "10", "64", "-3", "65521", "0x3FFFFFFF"]),
    ("uint", &["u", "uint(<int>)", "(u <operator> <int>)", "(uint(<int>) >> <atom>)"]),
    (
        "test",
        &[
            "(<atom> <order> <atom>)",
            "(<int> <order> <int>)",
            "(<uint> <order> <uint>)",
            "flag",
            "bool(<int>)",
            "(<test> and <test>)",
            "(<test> or <test>)",
            "(<atom> <order> <atom> <order> <atom>)",
        ],
    ),
    ("order", &["==", "!=", "< ", "<=", ">", ">="]),
    ("arguments", &["n * 2654435761, 5 - n, data, n << 29", "n, n * n, data, 0"]),
];

const NATIVE: Grammar = &[
    (
        "function",
        &["@micropython.native\ndef f(a, b, buffer, x):{c = i = 1\nitems = [1, 2, 3, 4]\nCROWD\n\
        for i in range(8):{try:{<block>}\nexcept (ArithmeticError, TypeError, ValueError, LookupError) as e:\
        {log.append(type(e))}\na, b, c = a % 2000000011, b & 0x3FFFFFFF, c % 1000}\nreturn a, b, c, x, items}"],
    ),
    ("block", &["<statement>", "<statement>\n<statement>", "<statement>\n<statement>\n<block>"]),
    (
        "statement",
        &[
            "<name> = <int>",
            "<name> <operator>= <int>",
            "x = <float>",
            "a, b = b, a",
            "c, b = pair(<int>, <int>)",
            "<sequence>[<index>] = <int> & 127",
            "items[<index>] += <int>",
            "point.x = <int>",
            "floats[<index>] = <float>",
            "table[i] = <int>",
            "if <test>:{<name> <operator>= <atom>}",
            "if <test>:{<name> = <int>}\nelse:{<name> = <atom>}",
            "if <test>:{<block>}\nelse:{<block>}",
            "for j in range(<int> & 3):{<block>}",
            "for k in <iterable>:{<statement>\nif <test>:{<escape>}\nc += int(k)}",
            "for k, j in enumerate(<sequence>):{c += k ^ j}",
            "try:{<block>}\nfinally:{c += 1}",
            "log.append(<int>)",
            "log.append(<test>)",
            "log.append(<float>)",
            "c = len([k + 1 for k in items])",
        ],
    ),
    ("escape", &["break", "continue"]),
    (
        "iterable",
        &[
            "<sequence>",
            "(3, 1)",
            "b'ab'",
            "floats",
            "range(5, a & 3, -(b & 1) - 1)",
            "counted(3)",
            "list(table)",
            "reversed(items)",
            "set(items)",
        ],
    ),
    ("name", &["a", "b", "c"]),
    ("sequence", &["buffer", "items", "shorts", "words", "view"]),
    ("index", &["0", "3", "-1", "i & 3", "i - 4", "c & 3"]),
    ("atom", &["a", "b", "c", "i", "<name>", "<number>", "<number>"]),
    (
        "number",
        &["0", "1", "2", "-1", "7", "255", "-1000", "0x3FFFFFFF", "-0x40000000", "0xEDB88320", "True"],
    ),
    ("operator", &["+", "-", "*", "&", "|", "^", "//", "%", "+", "^"]),
    (
        "int",
        &[
            "<atom>",
            "<atom>",
            "(<int> <operator> <int>)",
            "(<atom> <operator> <int>)",
            "(<int> << (<atom> & 35))",
            "(<int> >> (<atom> & 35))",
            "(<int> << 3)",
            "-<int>",
            "~<int>",
            "<sequence>[<index>]",
            "len(<sequence>)",
            "(<int> if <test> else <int>)",
            "helper(<int>, <int>)",
            "point.moved(<int>)",
            "point.x",
            "Point.scale",
            "abs(<int>)",
            "min(<int>, <int>)",
            "max(<int>, <atom>)",
            "table.get(i, 2)",
            "fall(i)",
            "int(<float>)",
            "int(<atom>)",
            "((<atom> * 1103515245 + <atom>) & 0xFFFFFFFF)",
            "(a * a <operator> (b + 7))",
        ],
    ),
    (
        "float",
        &[
            "x",
            "0.25",
            "(x * 1e-30 * -1e-9)",
            "floats[<index>]",
            "(<float> * 0.5 + <atom>)",
            "(<atom> / <atom>)",
            "(<atom> - <float>)",
            "-<float>",
        ],
    ),
    (
        "test",
        &[
            "(<atom> <order> <atom>)",
            "(<int> <order> <int>)",
            "(<float> <order> <atom>)",
            "<int>",
            "(not <test>)",
            "(<test> and <test>)",
            "(<test> or <test>)",
            "(i in table)",
            "(<atom> is None)",
            "items",
        ],
    ),
    ("order", &["==", "!=", "< ", "<=", ">", ">="]),
    ("arguments", &["n * 123456789, 5 - n, data, n / 3", "n, n * n, data, n"]),
];

/// The timer looks at the functions' progress at moments that only the same budget can reproduce.
const PROGRAM: &str = "import time
from array import array
from machine import Timer
class Point:
    scale = 3
    def __init__(self): self.x = 4
    @micropython.native
    def moved(self, by): return self.x + by
@micropython.viper
def helper(a: int, b: int) -> int: return a ^ (b >> 1)
def pair(a, b): return b, a
@micropython.native
def fall(n): return fall(n - 1) + n if n > 0 else len(str(n))
@micropython.native
def counted(n):
    for i in range(n): yield i
data, log, table, point, seen = bytearray(range(100, 132)), [], {}, Point(), []
shorts, words, floats = array('h', range(-2, 2)), array('I', [1, 2, 1 << 31, 4]), array('f', [1.5] * 4)
view = memoryview(shorts + shorts)[3:7]
if TIMED: Timer(freq=3000, callback=lambda _: seen.append((time.ticks_us(), data[0], len(log))))
<function>
for n in range(8):
    print(f(<arguments>), log, data, shorts, words, floats, list(view), TIMED and time.ticks_us(), seen)
    log.clear()
    seen.clear()
";

/// Past this depth only the first alternative is taken, and that always ends.
const DEEPEST: u32 = 7;

fn expand(text: &str, grammar: Grammar, rng: &mut TestRng, depth: u32, out: &mut String) {
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('<') {
        out.push_str(before);
        let name = after.split_once('>').map_or("", |(name, _)| name);
        let Some((_, choices)) = grammar.iter().find(|(symbol, _)| *symbol == name) else {
            out.push('<');
            rest = after;
            continue;
        };
        let is_leaf = choices.iter().all(|choice| !choice.contains('>'))
            || matches!(name, "atom" | "operator" | "order");
        let choice = if depth < DEEPEST || is_leaf { rng.next_u32() as usize % choices.len() } else { 0 };
        expand(choices[choice], grammar, rng, depth + 1, out);
        rest = &after[name.len() + 1..];
    }
    out.push_str(rest);
}

fn indented(braced: &str) -> String {
    let mut depth = 0;
    let lines = braced.chars().map(|letter| {
        match letter {
            '{' => depth += 1,
            '}' => {
                depth -= 1;
                return String::new();
            }
            '\n' => {}
            _ => return letter.to_string(),
        }
        format!("\n{}", " ".repeat(depth))
    });
    lines.collect()
}

/// `NATIVE_SEEDS` asks for a longer search.
fn compare(grammar: Grammar) {
    let seeds = std::env::var("NATIVE_SEEDS").map_or(12, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut bytes = [0; 32];
        bytes[..4].copy_from_slice(&u32::to_le_bytes(seed));
        let rng = &mut TestRng::from_seed(RngAlgorithm::ChaCha, &bytes);
        // So many busy variables leave some of the others without a place in the host's registers.
        let busy = (0..28).map(|n| format!("v{n} = a\nlog.append(v{n} ^ v{n} ^ v{n} ^ v{n})\n"));
        let crowd = busy.filter(|_| seed % 4 == 3).collect::<String>() + "pass";
        let [function, arguments] = ["<function>", "<arguments>"].map(|symbol| {
            let mut text = String::new();
            expand(symbol, grammar, rng, 0, &mut text);
            indented(&text.replace("CROWD", &crowd))
        });
        let board = ferrule_boards::find(["pico", "unix", "pico2"][seed as usize % 3]).unwrap();
        let source = PROGRAM.replace("<function>", &function).replace("<arguments>", &arguments);
        let source = match board.hosted {
            true => source.replace("from machine import Timer", "TIMED = False"),
            false => source.replace("TIMED", "True"),
        };
        let [interpreted, compiled] = [NativeCode::Interpreted, NativeCode::Eager].map(|native_code| {
            let options = RunOptions { native_code, fast: true, ..options(board, "main.py") };
            let (_, record) = TestHost::default().run(&options, &source);
            [record.stdout, record.stderr].map(|text| String::from_utf8(text).unwrap())
        });
        assert_eq!(interpreted[1], "", "seed {seed}\n{source}");
        for (expected, got) in interpreted[0].lines().zip(compiled[0].lines()) {
            assert_eq!(expected, got, "seed {seed} on {}\n{source}", board.name);
        }
        assert_eq!(interpreted, compiled, "seed {seed}\n{source}");
    }
}

fn compiled_viper_equals_interpreted() {
    compare(VIPER);
}

fn compiled_native_equals_interpreted() {
    compare(NATIVE);
}
