//! Completion. Tokens say what kind of place the cursor is at, since the tree may lack a half-typed line.
//!
//! The list is not cut down to what has been typed, but for imports: editors do that better.

mod auto_import;
mod imports;
mod names;

use ferrule_compiler::Profile;
use ferrule_compiler::asm::Assembler;
use ferrule_syntax::ast::ExprKind;
use ferrule_syntax::{Symbol, TextRange, TextSize, Token, TokenKind};
use rustc_hash::FxHashSet;

pub use self::auto_import::{AutoImport, Export, Exports};
use super::colours::{NameRole, is_constant, role};
use super::hover::describe;
use super::words::{PIO_SUFFIXES, Program, Word};
use super::{Description, pins};
use crate::code::Code;
use crate::imports::ImportPath;
use crate::types::{Definition, Type, Types};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    pub items: Vec<Completion>,
    /// Whether typing another letter can bring new items.
    pub depends_on_prefix: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// Also the text that takes the place of the word at the cursor.
    pub label: String,
    pub kind: CompletionKind,
    /// From 0 to 9, the likeliest lowest.
    pub rank: u8,
    pub import: Option<AutoImport>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Name(NameRole),
    Constant,
    Keyword,
    Pin,
}

/// An item, with what its docs can be made from.
struct Candidate<'db> {
    item: Completion,
    subject: Subject<'db>,
}

enum Subject<'db> {
    Nothing,
    Definition(Definition<'db>),
    /// With the value that it is an attribute of.
    Member(Definition<'db>, Type<'db>),
    Module(ImportPath),
    Word(Word),
    Pin(u8),
}

impl<'db> Candidate<'db> {
    fn new(label: impl Into<String>, kind: CompletionKind, rank: u8, subject: Subject<'db>) -> Self {
        Self { item: Completion { label: label.into(), kind, rank, import: None }, subject }
    }

    fn of(types: &Types<'db>, definition: Definition<'db>, rank: u8) -> Self {
        let (label, source) = (definition.name().to_owned(), types.through_imports(definition));
        let kind = if is_constant(types, &source) {
            CompletionKind::Constant
        } else {
            CompletionKind::Name(role(types, &source))
        };
        let rank = if label.starts_with("__") { 8 } else { rank + u8::from(label.starts_with('_')) };
        Self::new(label, kind, rank, Subject::Definition(source))
    }

    fn on(mut self, owner: &Type<'db>) -> Self {
        if let Subject::Definition(definition) = self.subject {
            self.subject = Subject::Member(definition, owner.clone());
        }
        self
    }

    fn keyword(word: &str) -> Self {
        Self::new(word, CompletionKind::Keyword, 5, Subject::Nothing)
    }

    fn word((name, word): (String, Word)) -> Self {
        Self::new(name, CompletionKind::Name(word.role()), 0, Subject::Word(word))
    }
}

/// The place being completed.
struct Spot<'a, 'db> {
    types: &'a Types<'db>,
    /// What is typed of the word.
    word: TextRange,
    /// The tokens of the statement before the word, in order.
    before: Vec<&'db Token>,
}

pub fn completions(code: Code<'_>, offset: TextSize, exports: Exports<'_>) -> Completions {
    let types = Types::new(code);
    let (candidates, takes_any_name) = candidates(&types, offset);
    let mut seen = FxHashSet::default();
    let mut items: Vec<_> =
        candidates.into_iter().map(|it| it.item).filter(|it| seen.insert(it.label.clone())).collect();
    if takes_any_name {
        items.extend(auto_import::completions(&code, code.word_before(offset), exports, &seen));
    }
    Completions { items, depends_on_prefix: takes_any_name }
}

/// The docs of an item of the list at `offset`. `module` is that of its [`AutoImport`].
pub fn describe_completion(
    code: Code<'_>,
    offset: TextSize,
    label: &str,
    module: Option<&str>,
) -> Option<Description> {
    let types = Types::new(code);
    let subject = match module {
        Some(module) => auto_import::subject(&types, module, label)?,
        None => candidates(&types, offset).0.into_iter().find(|it| it.item.label == label)?.subject,
    };
    Some(match subject {
        Subject::Nothing => return None,
        Subject::Definition(it) => describe(&types, &it, &types.of_definition(&it)),
        Subject::Member(it, owner) => describe(&types, &it, &types.member(&owner, label).ty()),
        Subject::Module(path) => {
            let ty @ Type::Module(imported) = &types.module(&path) else { return None };
            describe(&types, &Definition::Module(label.into(), imported.clone()), ty)
        }
        Subject::Word(word) => word.describe(label),
        Subject::Pin(pin) => pins::describe(code.board, format!("\"{}\"", label.trim_matches('"')), pin),
    })
}

/// With whether a name that is yet to be imported would do.
fn candidates<'db>(types: &Types<'db>, offset: TextSize) -> (Vec<Candidate<'db>>, bool) {
    let code = &types.code;
    let comments = &code.tree.comments;
    if comments[..comments.partition_point(|it| it.start() < offset)]
        .last()
        .is_some_and(|it| offset <= it.end())
    {
        return (Vec::new(), false);
    }
    let word = code.word_before(offset);
    let spot = Spot { types, word, before: statement_before(code, word.start()) };
    let touched = code.tokens_before(offset).next().filter(|it| offset <= it.range.end());
    let found = match touched.map(|it| (it, it.kind)) {
        Some((string, TokenKind::Str)) if offset < string.range.end() => spot.in_string(string),
        Some((string, TokenKind::Invalid)) => spot.in_string(string),
        Some((field, TokenKind::FieldStart | TokenKind::FStringStart | TokenKind::TStringStart))
            if offset == field.range.end() && code.line_before(offset).ends_with(b"{") =>
        {
            return names::candidates(&spot);
        }
        Some((_, kind)) if is_literal(kind) => Vec::new(),
        _ => match (imports::candidates(&spot), spot.before.last()) {
            (Some(found), _) => found,
            (None, Some(dot)) if dot.kind == TokenKind::Dot => spot.members(dot).unwrap_or_default(),
            (None, _) => return names::candidates(&spot),
        },
    };
    (found, false)
}

fn is_literal(kind: TokenKind) -> bool {
    use TokenKind::{Bytes, Ellipsis, FStringStart, FieldStart, Float, Int, Str, StringEnd, TStringStart};
    matches!(
        kind,
        Int | Float | Str | Bytes | FStringStart | TStringStart | FieldStart | StringEnd | Ellipsis
    )
}

/// A line that starts after `(`, `,` or an operator goes on with the one above.
fn statement_before<'db>(code: &Code<'db>, offset: TextSize) -> Vec<&'db Token> {
    use TokenKind::{Comma, Newline, OpenBrace, OpenBracket, OpenParen, Semicolon};
    let tokens = code.tree.tokens_in(TextRange::up_to(offset));
    let ends_statement = |at: usize| match tokens[at].kind {
        Newline => at == 0 || !matches!(tokens[at - 1].kind, Comma | OpenParen | OpenBracket | OpenBrace),
        kind => kind == Semicolon,
    };
    let first = (0..tokens.len()).rfind(|&at| ends_statement(at)).map_or(0, |at| at + 1);
    tokens[first..].iter().filter(|it| it.kind != Newline).collect()
}

impl<'db> Spot<'_, 'db> {
    fn program(&self) -> Option<Program> {
        let code = &self.types.code;
        Program::around(code, code.scope_around(self.word.start()))
    }

    fn members(&self, dot: &Token) -> Option<Vec<Candidate<'db>>> {
        let (types, tree) = (self.types, self.types.code.tree);
        if let [at, name, _] = self.before[..]
            && (at.kind, name.kind, name.symbol()) == (TokenKind::At, TokenKind::Name, Symbol::MICROPYTHON)
        {
            // They are the compiler's, and not in the module.
            let assembler = Profile::for_board(types.code.board).assembler().map(Assembler::decorator);
            return Some(["native", "viper"].into_iter().chain(assembler).map(Candidate::keyword).collect());
        }
        let owner = tree.exprs().find_map(|(chain, expr)| match expr.kind {
            ExprKind::Chain { trailers, .. } if expr.range.contains_range(dot.range) => {
                let position = tree[trailers].iter().position(|it| it.range.start() == dot.range.start())?;
                Some(types.before_trailer(chain, position))
            }
            _ => None,
        });
        let follows_call = matches!(self.before[..], [.., closer, _] if closer.kind.is_closer());
        if follows_call && self.program().is_some_and(|it| it.is_pio) {
            return Some(PIO_SUFFIXES.iter().map(Word::pio_instruction).map(Candidate::word).collect());
        }
        let owner = owner.filter(|it| *it != Type::Unknown).or_else(|| self.dotted_name())?;
        let is_typed_here = |it: &Definition<'db>| {
            types
                .place(it)
                .is_some_and(|it| it.source == types.source() && it.name.contains_inclusive(self.word.end()))
        };
        let members = types.members(&owner).into_iter().filter(|it| !is_typed_here(it));
        Some(members.map(|it| Candidate::of(types, it, 1).on(&owner)).collect())
    }

    /// The value of `a.b` in `a.b.`, for where an earlier error on the line has kept it out of the tree.
    fn dotted_name(&self) -> Option<Type<'db>> {
        let (types, code) = (self.types, &self.types.code);
        let pairs = self
            .before
            .rchunks_exact(2)
            .take_while(|it| (it[0].kind, it[1].kind) == (TokenKind::Name, TokenKind::Dot));
        let mut names: Vec<_> = pairs.map(|it| code.tree.text(it[0].symbol())).collect();
        let is_whole =
            self.before.iter().nth_back(2 * names.len()).is_none_or(|it| it.kind != TokenKind::Dot);
        let first = types.name(code.scope_around(self.word.start()), names.pop().filter(|_| is_whole)?).ty();
        Some(names.iter().rfold(first, |owner, name| types.member(&owner, name).ty()))
    }

    fn in_string(&self, string: &Token) -> Vec<Candidate<'db>> {
        let code = &self.types.code;
        let start = string.range.start();
        if !matches!(code.source.get(usize::from(start)), Some(b'"' | b'\'')) {
            return Vec::new();
        }
        if let Some(program) = self.program().filter(|it| it.is_pio) {
            return self.labels(&program);
        }
        self.pins(start, "")
    }

    fn labels(&self, program: &Program) -> Vec<Candidate<'db>> {
        let code = &self.types.code;
        let others = program.labels(code).filter(|it| !it.range.contains_range(self.word));
        others
            .map(|it| {
                Candidate::new(code.tree.text(it.symbol()), CompletionKind::Constant, 0, Subject::Nothing)
            })
            .collect()
    }

    /// If an argument that starts at `start` picks a pin.
    fn pins(&self, start: TextSize, quote: &str) -> Vec<Candidate<'db>> {
        let (code, board) = (&self.types.code, self.types.code.board);
        if !code
            .call_around(start)
            .is_some_and(|it| it.current.is_empty() && pins::is_pin_argument(self.types, &it))
        {
            return Vec::new();
        }
        let ranked = [(board.board_pin_names(), 0), (board.cpu_pin_names(), 7)];
        let all = ranked.into_iter().flat_map(|(names, rank)| names.into_iter().map(move |it| (it, rank)));
        all.map(|((name, pin), rank)| {
            Candidate::new(format!("{quote}{name}{quote}"), CompletionKind::Pin, rank, Subject::Pin(pin))
        })
        .collect()
    }
}
