//! Works out which table, function or part of the firmware an expression stands for.
//!
//! Each request starts afresh. A cycle, or a long way round, gives `Unknown`.

mod members;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ferrule_boards::lua::{Entry, Kind};
use ferrule_lua::ast::{ExprId, ExprKind, SuffixKind};
use ferrule_lua::scope::{Binding, VariableId, VariableKind};
use ferrule_lua::{TokenId, TokenKind as T};
use rustc_hash::FxHashMap;

use super::Script;
use super::facts::{Assignment, Prefix};
use crate::db::File;

const MAX_DEPTH: u32 = 100;
/// How many of a name's assignments, or of a table's relatives, are looked at.
const MAX_CHOICES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Unknown,
    /// Made by this constructor.
    Table(File, ExprId),
    Function(File, ExprId),
    /// The globals of a file that calls `module`.
    Module(File),
    /// A table or a function of the firmware.
    Api(&'static Entry),
    /// Of a type that the API names, such as `string` or `Timer`.
    Of(&'static str),
}

impl Value {
    /// Where the API lists its members, and whether it lists them all.
    pub fn api_owner(self) -> Option<(&'static str, bool)> {
        match self {
            Self::Api(Entry { kind: Kind::Table { path, is_open }, .. }) => {
                Some((*path, !is_open && *path != "_G"))
            }
            Self::Of(name) if name == "string" || name.starts_with(char::is_uppercase) => Some((name, true)),
            _ => None,
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self, Self::Function(..) | Self::Api(Entry { kind: Kind::Function { .. }, .. }))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Definition {
    User(File, Assignment),
    Api(&'static Entry),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question<'db> {
    Prefix(File, Prefix),
    Local(File, VariableId),
    Global(File, &'db str),
    Result(File, Option<ExprId>),
}

type ByOwner<T> = Rc<FxHashMap<Value, T>>;

pub struct Inference<'db> {
    pub script: Script<'db>,
    /// For the checks: only what holds whichever way the program goes, and nothing from other files.
    is_strict: bool,
    depth: Cell<u32>,
    answers: RefCell<FxHashMap<Question<'db>, Value>>,
    fields: RefCell<FxHashMap<(File, &'db str), ByOwner<Assignment>>>,
    metatables: RefCell<FxHashMap<File, ByOwner<Value>>>,
}

impl<'db> Inference<'db> {
    pub fn likely(script: Script<'db>) -> Self {
        let (depth, answers, fields, metatables) = Default::default();
        Self { script, is_strict: false, depth, answers, fields, metatables }
    }

    pub fn certain(script: Script<'db>) -> Self {
        Self { is_strict: true, ..Self::likely(script) }
    }

    fn ask(&self, question: Question<'db>, work_out: impl FnOnce() -> Value) -> Value {
        if let Some(&known) = self.answers.borrow().get(&question) {
            return known;
        }
        if self.depth.get() >= MAX_DEPTH {
            return Value::Unknown;
        }
        self.answers.borrow_mut().insert(question, Value::Unknown);
        self.depth.update(|it| it + 1);
        let value = work_out();
        self.depth.update(|it| it - 1);
        self.answers.borrow_mut().insert(question, value);
        value
    }

    pub fn expr(&self, script: Script<'db>, expr: ExprId) -> Value {
        self.prefix(script, Prefix::whole(script.tree, expr))
    }

    pub fn prefix(&self, script: Script<'db>, prefix: Prefix) -> Value {
        let Prefix(expr, length) = prefix;
        self.ask(Question::Prefix(script.file(), prefix), || match &script.tree[expr].kind {
            ExprKind::Chain(first, _) if length == 0 => self.expr(script, *first),
            ExprKind::Chain(_, suffixes) => {
                let owner = self.prefix(script, Prefix(expr, length - 1));
                match &suffixes[length - 1].kind {
                    SuffixKind::Field(Some(name)) | SuffixKind::Method(Some(name)) => {
                        self.value_of(script, self.member(script, owner, script.tree.text(*name)))
                    }
                    SuffixKind::Call(arguments) => self.call(script, owner, arguments),
                    _ => Value::Unknown,
                }
            }
            ExprKind::Name(token) => self.name(script, *token),
            ExprKind::Parenthesized(inner) => self.expr(script, *inner),
            ExprKind::Table(_) => Value::Table(script.file(), expr),
            ExprKind::Function(_) => Value::Function(script.file(), expr),
            ExprKind::String(_) => Value::Of("string"),
            ExprKind::Number(_) | ExprKind::Unary(T::Hash, _) => Value::Of("number"),
            ExprKind::Boolean(_) | ExprKind::Unary(T::Not, _) => Value::Of("boolean"),
            // Metamethods can make an operator give anything.
            ExprKind::Binary(first, rest) if !self.is_strict => match rest[rest.len() - 1] {
                (T::Or, last) if rest.len() == 1 => {
                    self.first_known(script, [Some(*first), Some(last)].into_iter())
                }
                (T::And | T::Or, last) => self.expr(script, last),
                (T::Concat, _) => Value::Of("string"),
                (T::Plus | T::Minus | T::Star | T::Slash | T::Percent | T::Caret, _) => Value::Of("number"),
                _ => Value::Of("boolean"),
            },
            _ => Value::Unknown,
        })
    }

    fn first_known(&self, script: Script<'db>, choices: impl Iterator<Item = Option<ExprId>>) -> Value {
        let is_nil = |it: &Option<ExprId>| it.is_some_and(|it| script.tree[it].kind == ExprKind::Nil);
        let choices: Vec<_> = choices.filter(|it| !is_nil(it)).take(MAX_CHOICES).collect();
        let mut values = choices.iter().map(|it| it.map_or(Value::Unknown, |it| self.expr(script, it)));
        match self.is_strict {
            true => {
                values.next().filter(|&first| choices.len() < MAX_CHOICES && values.all(|it| it == first))
            }
            false => values.find(|&it| it != Value::Unknown),
        }
        .unwrap_or(Value::Unknown)
    }

    pub fn name(&self, script: Script<'db>, token: TokenId) -> Value {
        match script.scopes.at(token).map(|it| it.binding) {
            Some(Binding::Local(id) | Binding::Upvalue(id)) => self.local(script, id),
            Some(Binding::Global) => self.global(script, script.tree.text(token)),
            None => Value::Unknown,
        }
    }

    pub fn local(&self, script: Script<'db>, id: VariableId) -> Value {
        self.ask(Question::Local(script.file(), id), || {
            let variable = &script.scopes[id];
            let is_given = !matches!(variable.kind, VariableKind::Local | VariableKind::Function);
            let receiver = variable.function.and_then(|it| script.facts.receivers.get(&it));
            match receiver {
                _ if script.facts.environments.contains(&id) => self.global(script, "_G"),
                _ if let Some(of) = self.passed_by_firmware(script, id) => Value::Of(of),
                _ if is_given && self.is_strict => Value::Unknown,
                Some(&table) if is_given && script.tree.symbols.text(variable.name) == "self" => {
                    self.prefix(script, table)
                }
                _ => self.first_known(
                    script,
                    script.facts.locals.get(&id).into_iter().flatten().map(|it| it.value),
                ),
            }
        })
    }

    fn passed_by_firmware(&self, script: Script<'db>, id: VariableId) -> Option<&'static str> {
        let (function, token) = (script.scopes[id].function?, script.scopes[id].token);
        (script.tree.function(function)?.parameters.first() == Some(&token)).then_some(())?;
        let call = *script.facts.callbacks.get(&function)?;
        // A function with a name may have other callers.
        let is_certain = script.tree[call.0].span.contains(token) && !script.facts.locals.contains_key(&id);
        match self.prefix(script, call) {
            Value::Api(callee) if is_certain || !self.is_strict => callee.passes_to_callbacks(),
            _ => None,
        }
    }

    pub fn global(&self, script: Script<'db>, name: &'db str) -> Value {
        self.ask(Question::Global(script.file(), name), || match self.global_definition(script, name) {
            Some(Definition::User(..))
                if self.is_strict
                    && (script.api.get("", name).is_some() || !script.assigners(name).is_empty()) =>
            {
                Value::Unknown
            }
            Some(Definition::User(file, _)) => {
                let home = script.sibling(file);
                self.first_known(home, home.global_assignments(name).iter().map(|it| it.value))
            }
            None if !self.is_strict
                && let Some(file) = script.assigned_elsewhere(name) =>
            {
                self.module(script.sibling(file))
            }
            other => self.value_of(script, other),
        })
    }

    /// What `require` gives for a file.
    fn module(&self, script: Script<'db>) -> Value {
        match self.result(script, None) {
            Value::Unknown if script.facts.named_calls(script.tree).any(|it| it.0 == "module") => {
                Value::Module(script.file())
            }
            result => result,
        }
    }

    pub fn global_definition(&self, script: Script<'db>, name: &str) -> Option<Definition> {
        let known = script.own_global(name).or_else(|| script.api.get("", name).map(Definition::Api));
        if self.is_strict {
            return known;
        }
        let found = known.or_else(|| script.sibling(script.assigned_elsewhere(name)?).own_global(name))?;
        // Several files can start with `App = App or {}`, and they mean one table.
        let Definition::User(file, Assignment { value: Some(value), .. }) = found else { return Some(found) };
        let home = script.sibling(file);
        let start = home.tree[value].span.start;
        if home.tree.text(start) != name || home.kind(start + 1) != T::Or {
            return Some(found);
        }
        let nearby =
            home.assigners(name).into_iter().filter(|&it| home.folder_of(it) == home.folder_of(file));
        let first = nearby.chain([file]).min_by_key(|it| it.path(script.db))?;
        script.sibling(first).own_global(name).or(Some(found))
    }

    pub fn value_of(&self, script: Script<'db>, definition: Option<Definition>) -> Value {
        match definition {
            Some(Definition::User(file, Assignment { value: Some(value), .. })) if !self.is_strict => {
                self.expr(script.sibling(file), value)
            }
            Some(Definition::Api(entry)) => match entry.kind {
                Kind::Table { .. } | Kind::Function { .. } => Value::Api(entry),
                Kind::Constant => Value::Of("number"),
                Kind::Value(of) => Value::Of(of),
            },
            _ => Value::Unknown,
        }
    }

    fn call(&self, script: Script<'db>, callee: Value, arguments: &[ExprId]) -> Value {
        match (callee, arguments) {
            (Value::Api(Entry { owner: "", name: "assert", .. }), [first, ..]) => self.expr(script, *first),
            (Value::Api(Entry { kind: Kind::Function { result: Some(of), .. }, .. }), _) => Value::Of(of),
            _ if self.is_strict => Value::Unknown,
            (Value::Api(Entry { owner: "", name: "setmetatable", .. }), [first, ..]) => {
                self.expr(script, *first)
            }
            (Value::Api(Entry { owner: "", name: "pcall", .. }), [callee, rest @ ..])
                if let require @ Value::Api(Entry { name: "require", .. }) = self.expr(script, *callee) =>
            {
                self.call(script, require, rest)
            }
            (Value::Api(Entry { owner: "", name: loader @ ("require" | "dofile"), .. }), [first]) => {
                let ExprKind::String(name) = script.tree[*first].kind else { return Value::Unknown };
                let name = script.tree.symbols.text(name);
                match script.load(loader, name) {
                    Some(file) => self.module(script.sibling(file)),
                    None => self.value_of(script, script.api.get("", name).map(Definition::Api)),
                }
            }
            (Value::Function(file, function), _) => self.result(script.sibling(file), Some(function)),
            (Value::Table(file, _), _) => {
                let home = script.sibling(file);
                let metatable = self.metatables(home).get(&callee).copied();
                match self.value_of(home, metatable.and_then(|it| self.own_field(home, it, "__call"))) {
                    function @ Value::Function(..) => self.call(script, function, arguments),
                    _ => Value::Unknown,
                }
            }
            _ => Value::Unknown,
        }
    }

    pub fn result(&self, script: Script<'db>, function: Option<ExprId>) -> Value {
        let returned = script.facts.returns.get(&function).into_iter().flatten();
        self.ask(Question::Result(script.file(), function), || {
            self.first_known(script, returned.map(|&it| Some(it)))
        })
    }

    /// `require`, `dofile` or `loadfile`, if the string is its argument.
    pub fn loader_of(&self, string: TokenId) -> Option<&'db str> {
        let script = self.script;
        let is_loader =
            |&token: &TokenId| matches!(script.tree.text(token), "require" | "dofile" | "loadfile");
        let before = (string.saturating_sub(2)..string)
            .rev()
            .find(|&it| !matches!(script.kind(it), T::LParen | T::Comma));
        before.filter(|it| script.kind(*it) == T::Name && is_loader(it)).map(|it| script.tree.text(it))
    }
}

impl<'db> Script<'db> {
    pub(super) fn global_assignments(&self, name: &str) -> &'db [Assignment] {
        self.tree.symbols.find(name).and_then(|it| self.facts.globals.get(&it)).map_or(&[], Vec::as_slice)
    }

    fn own_global(&self, name: &str) -> Option<Definition> {
        Some(Definition::User(self.file(), *self.global_assignments(name).first()?))
    }

    pub(super) fn load(&self, loader: &str, name: &str) -> Option<File> {
        if loader == "require" { self.required(name) } else { self.loaded(name) }
    }
}
