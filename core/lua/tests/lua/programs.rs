//! Seeded programs that use all of the grammar, and programs at each of luac's limits.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

/// Each rule's choices. A capital stands for a rule, and the first choices of `E`, `P` and `B` nest no further.
fn choices(rule: &str) -> Option<(&'static [&'static str], usize)> {
    Some(match rule {
        "N" => (&["a", "b", "c", "d", "self", "arg"], 6),
        "O" => (
            &[
                "+", "-", "*", "/", "%", "^", "..", "..", "==", "~=", "<", "<=", ">", ">=", "and", "or",
                "and", "or",
            ],
            18,
        ),
        "E" => (
            &[
                "N",
                "N",
                "nil",
                "true",
                "false",
                "0",
                "1",
                "2.5",
                "0x10",
                "1e308",
                "'s'",
                "[[\nx\r\ny]]",
                "\"\\65\\n\"",
                "E O E",
                "E O E",
                "E O E",
                "( E O E )",
                "not E",
                "not ( E )",
                "- E",
                "# E",
                "P",
                "C",
                "T",
                "F",
            ],
            13,
        ),
        "P" => (&["N", "N", "P . N", "P [ E ]", "C", "( E )"], 2),
        "C" => (&["N ()", "P A", "P : N A"], 1),
        "A" => (&["()", "'s'", "T", "( L )", "( L )"], 2),
        "L" => (&["E", "E", "E , L"], 1),
        "T" => (&["{ }", "{ I }", "{ I , I ; I , }"], 1),
        "I" => (&["E", "N = E", "[ E ] = E"], 2),
        "F" => (
            &[
                "function () B end",
                "function ( N , N ) B end",
                "function ( N , ... ) B local c , d = E , ... return ... end",
                "function ( ... ) B end",
            ],
            1,
        ),
        "V" => (&["N", "N", "N . N", "N [ E ]"], 2),
        "B" => (&["", "S ;", "S ; B", "S ; B", "S ; S ; B", "do return end", "do return L end"], 1),
        "Q" => (&["B", "B if E then break end B", "B break"], 3),
        "S" => (
            &[
                "local N",
                "local N , N",
                "V = L",
                "V , V = L",
                "V , V , N = L",
                "local N = L",
                "local N , N , N = L",
                "C",
                "do B end",
                "if E then B end",
                "if E then B else B end",
                "if E then B elseif E then B end",
                "while E do Q end",
                "repeat Q until E",
                "for N = E , E do Q end",
                "for N = E , E , E do Q end",
                "for N in E do Q end",
                "for N , N in E , E do Q end",
                "local function N ( N ) B end",
                "function N . N : N () B end",
                "function N () B end",
            ],
            3,
        ),
        _ => return None,
    })
}

pub fn seeded(seed: u32) -> TestRng {
    TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(8))
}

fn expand(rule: &'static str, depth: u32, rng: &mut TestRng, words: &mut Vec<&'static str>) {
    let Some((all, shallow)) = choices(rule) else { return words.push(rule) };
    let choice = all[rng.random_range(0..if depth == 0 { shallow } else { all.len() })];
    choice
        .split(' ')
        .filter(|it| !it.is_empty())
        .for_each(|it| expand(it, depth.saturating_sub(1), rng, words));
}

/// With `slip`, one token is dropped, added or replaced.
pub fn program(seed: u32, slip: bool) -> String {
    const SLIPS: &[&str] = &[
        "", "(", ")", "{", "}", "]", ":", ",", "=", ".", "...", "'", "[[", "[=", "end", "break", "0x", "!",
        "if", "until", "'\\300'", "\0", "--[[",
    ];
    let (mut rng, mut words) = (seeded(seed), Vec::new());
    (0..4).for_each(|_| ["S", ";"].into_iter().for_each(|rule| expand(rule, 7, &mut rng, &mut words)));
    if slip {
        let at = rng.random_range(0..words.len());
        words.splice(at..at + rng.random_range(0..2), [SLIPS[rng.random_range(0..SLIPS.len())]]);
    }
    // A line break before `(` would be an error.
    let mut gap = |word: &str| if word.starts_with('(') || rng.random_ratio(2, 3) { " " } else { "\n" };
    words.into_iter().flat_map(|word| [gap(word), word]).collect()
}

pub fn repeated(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// Just inside and just past each limit.
pub fn at_the_limits() -> Vec<String> {
    let locals = |count| repeated(count, |n| format!("local v{n}\n"));
    let mut all = Vec::new();
    for more in 0..4 {
        all.extend([
            locals(199 + more),
            format!("{}for k, v in x do end", locals(194 + more)),
            format!("function f({}...)\nend", repeated(198 + more, |n| format!("p{n},\n"))),
            format!(
                "{}function f()\nreturn function() return {}0 end end",
                locals(70),
                repeated(59 + more, |n| format!("v{n} +\n"))
            ),
            format!("f({}0)", "1,\n".repeat(246 + more)),
            format!("x = {}1{}", "(\n".repeat(196 + more), ")".repeat(196 + more)),
            format!("{}{}", "do\n".repeat(197 + more), "end ".repeat(197 + more)),
            format!("x = {}a", "a ..\n".repeat(196 + more)),
            format!("{}a = 1", "a,\n".repeat(197 + more)),
            format!("t = {{{}}} t.k = t.j + 0.5 == nil t:m(true)", repeated(252 + more, |n| format!("{n},"))),
            format!("t = {{{}f()}}", "1,".repeat(25_548 + more)),
        ]);
    }
    all.push(format!("while a do {} end\nx = 1", "f()".repeat(66_000)));
    all.push("do local a end\n".repeat(32_768));
    all
}
