//! Trees, tokens and limits.

use std::fmt::Write;

use ferrule_syntax::ast::*;
use ferrule_syntax::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// The first statement's expression, with each node in angle brackets.
fn shape(source: &str) -> String {
    fn write(tree: &Tree, source: &str, expr: ExprId, out: &mut String) {
        let mut at = tree[expr].range.start();
        out.push('⟨');
        tree.each_child_of_expr(expr, |child| {
            out.push_str(&source[TextRange::new(at, tree[child].range.start())]);
            match tree[child].kind {
                ExprKind::Name(name) => out.push_str(tree.text(name)),
                _ => write(tree, source, child, out),
            }
            at = tree[child].range.end();
        });
        write!(out, "{}⟩", &source[TextRange::new(at, tree[expr].range.end())]).unwrap();
    }
    let tree = parse(source, Options::default());
    assert_eq!(tree.errors, []);
    let StmtKind::Expr(expr) = tree[tree.body][0].kind else { panic!("not an expression") };
    let mut out = String::new();
    write(&tree, source, expr, &mut out);
    out
}

#[test]
fn operators_bind_as_in_python() {
    assert_eq!(shape("a + b * c - d"), "⟨a + ⟨b * c⟩ - d⟩");
    assert_eq!(shape("-a ** -b ** c"), "⟨-⟨a ** ⟨-⟨b ** c⟩⟩⟩⟩");
    assert_eq!(shape("a or not b < c is not d and e"), "⟨a or ⟨⟨not ⟨b < c is not d⟩⟩ and e⟩⟩");
    assert_eq!(shape("a | b ^ c & d << e"), "⟨a | ⟨b ^ ⟨c & ⟨d << e⟩⟩⟩⟩");
    assert_eq!(shape("a if b else lambda c=d: e, f"), "⟨⟨a if b else ⟨lambda c=d: e⟩⟩, f⟩");
    assert_eq!(shape("await a.b(c)[d:e] ** f"), "⟨⟨await ⟨a.b(c)[⟨d:e⟩]⟩⟩ ** f⟩");
}

#[test]
fn grouping_parentheses_belong_to_the_parent() {
    assert_eq!(shape("((a + b)) * (c,)"), "⟨((⟨a + b⟩)) * ⟨(c,)⟩⟩");
}

#[test]
fn names_in_f_strings_have_their_own_ranges() {
    assert_eq!(shape("f'é{a + b!r:>4} {{' f'{f\"{c}\"=}'"), "⟨f'é{⟨a + b⟩!r:>4} {{' f'{⟨f\"{c}\"⟩=}'⟩");
}

fn contents(source: &[u8]) -> Vec<u8> {
    let tree = parse(source, Options::default());
    assert_eq!(tree.errors, []);
    tree.symbols.bytes(tree.tokens[0].symbol()).to_vec()
}

#[test]
fn strings_are_decoded_and_joined() {
    assert_eq!(contents(br"'\t\101\x41\u20ac\q' r'\''"), "\tAA€\\q\\'".as_bytes());
    assert_eq!(contents(br"b'\xff\u1234'"), b"\xff\\u1234");
    assert_eq!(contents(b"'''a\r\nb\rc\\\r\nd\xe9'''"), b"a\nb\ncd\xe9");
    assert_eq!(contents(b"f'{a=}{{{b:3}'"), b"a={}{{{:3}");
}

#[test]
fn keeps_comments_and_docstrings() {
    let source = "# top\n'''Blinks.'''\nx = ('a'  # inner\n  'b')";
    let tree = parse(source, Options::default());
    assert_eq!(tree.comments.iter().map(|&range| &source[range]).collect::<Vec<_>>(), ["# top", "# inner"]);
    assert_eq!(tree.docstring(tree.body), Some("Blinks."));
}

#[test]
fn lines_end_at_lf_crlf_and_cr() {
    let lines = LineIndex::new("a\nb\r\nc\rd\x0ce");
    assert_eq!(
        (0..11).map(|at| lines.line(at.into())).collect::<Vec<_>>(),
        [0, 0, 1, 1, 1, 2, 2, 3, 3, 3, 3]
    );
    assert_eq!((lines.line_count(), lines.line_start(2), lines.line_start(4)), (4, Some(5.into()), None));
}

#[test]
fn a_tab_reaches_the_next_multiple_of_eight() {
    assert_eq!(parse("if a:\n  \tb\n        c\n", Options::default()).errors, []);
}

#[test]
fn eval_takes_one_expression_and_the_prompt_one_statement() {
    let accepts =
        |source: &str, mode| parse(source, Options { mode, ..Options::default() }).errors.is_empty();
    assert!(accepts("1, 2\n\n", Mode::Eval));
    assert!(!["", "x = 1", "1\n2", "\n1", " 1"].iter().any(|source| accepts(source, Mode::Eval)));
    assert!(["\n", "a; b", "if a:\n b\nelse: c"].iter().all(|source| accepts(source, Mode::Single)));
    assert!(!accepts("a\nb", Mode::Single));
}

#[test]
fn refuses_a_file_past_the_size_limit() {
    let tree = parse(vec![b'#'; MAX_SOURCE_BYTES + 1], Options::default());
    assert_eq!(tree.errors[0].message, "the file is larger than the limit of 16 MiB");
}

/// Checks that children lie in order inside their parent, and counts the expressions.
fn check_nesting(tree: &Tree, child: Child, within: &mut TextRange) -> usize {
    let mut enter = |range: TextRange| {
        assert!(within.contains_range(range), "{range:?} is outside {within:?}");
        *within = TextRange::new(range.end(), within.end());
        range
    };
    let mut count = 0;
    match child {
        Child::Expr(expr) => {
            let mut inside = enter(tree[expr].range);
            tree.each_child_of_expr(expr, |part| {
                count += check_nesting(tree, Child::Expr(part), &mut inside)
            });
            count += 1;
        }
        Child::Block(block) => {
            for stmt in &tree[block] {
                let mut inside = enter(stmt.range);
                tree.each_child_of_stmt(stmt, |part| count += check_nesting(tree, part, &mut inside));
            }
        }
    }
    count
}

fn check_invariants(source: &[u8], options: Options) {
    let tree = parse(source, options);
    let whole = TextRange::up_to(TextSize::new(source.len() as u32));
    let in_order = |ranges: &[TextRange]| ranges.is_sorted_by(|a, b| a.end() <= b.start());
    assert!(in_order(&tree.tokens.iter().map(|token| token.range).collect::<Vec<_>>()));
    assert!(in_order(&tree.comments) && in_order(&tree.broken_lines));
    assert_eq!(
        tree.tokens.last().map(|end| (end.kind, end.range.end())),
        Some((TokenKind::End, whole.end()))
    );
    assert!(tree.errors.iter().all(|error| whole.contains_range(error.range)));
    assert!(tree.errors.iter().skip(1).all(|error| error.device.is_none()));
    if let Ok(text) = str::from_utf8(source) {
        assert!(tree.errors.iter().all(|error| text.get(std::ops::Range::from(error.range)).is_some()));
    }
    let reached = check_nesting(&tree, Child::Block(tree.body), &mut { whole });
    assert!(!tree.errors.is_empty() || reached == tree.exprs().len());
}

const PIECES: &str = "a|b|é|1|1.5|0x|'|\"|'''|f'|f\"|t'|rb'|\\|#|(|)|[|]|{|}|,|:|;|.|=|:=|+=|*|**|-|<|!r|@|->| | | |\t|\n|\n|\
    \n |\n  |\r|:\n |if |elif |else|for | in |while |try|except |finally|with | as |def |class |lambda |async |await |\
    yield |return |not | and |import |from |del |global |pass|\u{a0}|\0";

fn options() -> impl Strategy<Value = Options> {
    (prop::sample::select(&[Mode::File, Mode::File, Mode::Eval, Mode::Single]), any::<bool>()).prop_map(
        |(mode, template_strings)| Options { mode, template_strings, detailed_errors: true, stub: false },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(3000) })]

    #[test]
    fn any_run_of_tokens_gives_a_sound_tree(
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..30),
        options in options(),
    ) {
        check_invariants(pieces.concat().as_bytes(), options);
    }

    #[test]
    fn any_bytes_give_a_sound_tree(source in prop::collection::vec(any::<u8>(), 0..40), options in options()) {
        check_invariants(&source, options);
    }
}
