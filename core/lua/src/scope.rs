//! Says what each name refers to: a local, an upvalue or a global.

use ferrule_syntax::Symbol;

use crate::ast::{Block, ExprId, ExprKind, Function, Key, Span, StmtId, StmtKind, SuffixKind, Tree};
use crate::token::TokenId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(u32);

impl VariableId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableKind {
    Local,
    Function,
    Parameter,
    Loop,
    /// `self` after a colon, or the `arg` of a function with `...`. Its token is that colon or those dots.
    Implicit,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: Symbol,
    pub token: TokenId,
    pub kind: VariableKind,
    /// The function that declares it, unless that is the main chunk.
    pub function: Option<ExprId>,
    /// How many functions it is inside.
    pub depth: u32,
    /// The tokens that can see it.
    pub visible: Span,
    /// The variable that had the name until then.
    pub shadows: Option<VariableId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Local(VariableId),
    /// A local of a function around this one.
    Upvalue(VariableId),
    Global,
}

impl Binding {
    pub fn variable(self) -> Option<VariableId> {
        match self {
            Self::Local(variable) | Self::Upvalue(variable) => Some(variable),
            Self::Global => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Declare,
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub token: TokenId,
    pub name: Symbol,
    pub binding: Binding,
    pub access: Access,
    /// The function that it is in, unless that is the main chunk.
    pub function: Option<ExprId>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scopes {
    variables: Vec<Variable>,
    /// In the order of the text.
    pub occurrences: Vec<Occurrence>,
    /// For each token, its place among the occurrences, or a place past them.
    by_token: Vec<u32>,
}

impl std::ops::Index<VariableId> for Scopes {
    type Output = Variable;

    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.index()]
    }
}

impl Scopes {
    pub fn of(tree: &Tree) -> Self {
        let innermost = vec![None; tree.symbols.count()];
        let mut pass =
            Pass { tree, scopes: Self::default(), innermost, live: Vec::new(), function: None, depth: 0 };
        pass.block(&tree.body);
        let mut scopes = pass.scopes;
        scopes.occurrences.sort_by_key(|it| it.token);
        scopes.by_token = vec![u32::MAX; tree.tokens.len()];
        (0..).zip(&scopes.occurrences).for_each(|(place, it)| scopes.by_token[it.token as usize] = place);
        scopes
    }

    pub fn variables(&self) -> impl ExactSizeIterator<Item = (VariableId, &Variable)> + Clone {
        self.variables.iter().enumerate().map(|(index, it)| (VariableId(index as u32), it))
    }

    pub fn at(&self, token: TokenId) -> Option<&Occurrence> {
        self.occurrences.get(*self.by_token.get(token as usize)? as usize)
    }

    pub fn within(&self, span: Span) -> &[Occurrence] {
        let from = &self.occurrences[self.occurrences.partition_point(|it| it.token < span.start)..];
        &from[..from.partition_point(|it| it.token < span.end)]
    }
}

struct Pass<'a> {
    tree: &'a Tree,
    scopes: Scopes,
    /// For each symbol.
    innermost: Vec<Option<VariableId>>,
    live: Vec<VariableId>,
    function: Option<ExprId>,
    depth: u32,
}

impl Pass<'_> {
    fn declare(&mut self, token: TokenId, kind: VariableKind, visible_from: TokenId) {
        if let Some(name) = self.tree.token(token).symbol {
            self.declare_as(name, token, kind, visible_from);
        }
    }

    fn declare_as(&mut self, name: Symbol, token: TokenId, kind: VariableKind, visible_from: TokenId) {
        let id = VariableId(self.scopes.variables.len() as u32);
        let shadows = self.innermost[name.index()].replace(id);
        let (function, depth, visible) = (self.function, self.depth, Span::of(visible_from));
        self.scopes.variables.push(Variable { name, token, kind, function, depth, visible, shadows });
        let (binding, access) = (Binding::Local(id), Access::Declare);
        self.scopes.occurrences.push(Occurrence { token, name, binding, access, function });
        self.live.push(id);
    }

    fn refer(&mut self, token: TokenId, access: Access) {
        let Some(name) = self.tree.token(token).symbol else { return };
        let binding = match self.innermost[name.index()] {
            Some(id) if self.scopes[id].depth == self.depth => Binding::Local(id),
            Some(id) => Binding::Upvalue(id),
            None => Binding::Global,
        };
        self.scopes.occurrences.push(Occurrence { token, name, binding, access, function: self.function });
    }

    /// What `inside` declares is visible up to the token `end`.
    fn scope(&mut self, end: TokenId, inside: impl FnOnce(&mut Self)) {
        let outer = self.live.len();
        inside(self);
        for id in self.live.drain(outer..).rev() {
            let variable = &mut self.scopes.variables[id.index()];
            variable.visible.end = end;
            self.innermost[variable.name.index()] = variable.shadows;
        }
    }

    fn block(&mut self, block: &Block) {
        self.scope(block.span.end, |pass| pass.statements(block));
    }

    fn statements(&mut self, block: &Block) {
        block.statements.iter().for_each(|&it| self.statement(it));
    }

    fn statement(&mut self, id: StmtId) {
        let span = self.tree[id].span;
        match &self.tree[id].kind {
            StmtKind::Call(call) => self.expression(*call),
            StmtKind::Assign { targets, values } => {
                targets.iter().for_each(|&it| self.target(it));
                self.expressions(values);
            }
            StmtKind::Function { target, function } => {
                self.target(*target);
                self.expression(*function);
            }
            StmtKind::Local { names, values } => {
                self.expressions(values);
                names.iter().for_each(|&name| self.declare(name, VariableKind::Local, span.end));
            }
            StmtKind::LocalFunction { name, function } => {
                self.declare(*name, VariableKind::Function, name + 1);
                self.expression(*function);
            }
            StmtKind::Do(body) => self.block(body),
            StmtKind::If { branches, otherwise } => {
                for (condition, body) in branches {
                    self.expression(*condition);
                    self.block(body);
                }
                otherwise.iter().for_each(|body| self.block(body));
            }
            StmtKind::While { condition, body } => {
                self.expression(*condition);
                self.block(body);
            }
            StmtKind::Repeat { body, condition } => self.scope(span.end, |pass| {
                pass.statements(body);
                pass.expression(*condition);
            }),
            StmtKind::For { names, values, body, .. } => {
                self.expressions(values);
                self.scope(body.span.end, |pass| {
                    names.iter().for_each(|&name| pass.declare(name, VariableKind::Loop, body.span.start));
                    pass.statements(body);
                });
            }
            StmtKind::Return(values) | StmtKind::Broken(values) => self.expressions(values),
            StmtKind::Break => {}
        }
    }

    fn target(&mut self, target: ExprId) {
        match self.tree[target].kind {
            ExprKind::Name(token) => self.refer(token, Access::Write),
            _ => self.expression(target),
        }
    }

    fn expressions(&mut self, list: &[ExprId]) {
        list.iter().for_each(|&it| self.expression(it));
    }

    fn expression(&mut self, id: ExprId) {
        match &self.tree[id].kind {
            ExprKind::Name(token) => self.refer(*token, Access::Read),
            ExprKind::Function(function) => self.function(id, function),
            ExprKind::Parenthesized(inner) | ExprKind::Unary(_, inner) => self.expression(*inner),
            ExprKind::Table(fields) => {
                for field in fields {
                    if let Key::Computed(key) = field.key {
                        self.expression(key);
                    }
                    self.expression(field.value);
                }
            }
            ExprKind::Binary(first, rest) => {
                self.expression(*first);
                rest.iter().for_each(|&(_, operand)| self.expression(operand));
            }
            ExprKind::Chain(first, suffixes) => {
                self.expression(*first);
                for suffix in suffixes {
                    match &suffix.kind {
                        SuffixKind::Index(key) => self.expression(*key),
                        SuffixKind::Call(arguments) => self.expressions(arguments),
                        SuffixKind::Field(_) | SuffixKind::Method(_) => {}
                    }
                }
            }
            ExprKind::Missing | ExprKind::Nil | ExprKind::Boolean(_) | ExprKind::Number(_) => {}
            ExprKind::String(_) | ExprKind::Vararg => {}
        }
    }

    fn function(&mut self, id: ExprId, function: &Function) {
        let outer = self.function.replace(id);
        self.depth += 1;
        let body = function.body.span;
        let implicit = |pass: &mut Self, name: &str, token: Option<TokenId>| {
            if let Some((token, name)) = token.and_then(|it| Some((it, pass.tree.symbols.find(name)?))) {
                pass.declare_as(name, token, VariableKind::Implicit, body.start);
            }
        };
        self.scope(body.end, |pass| {
            implicit(pass, "self", function.colon);
            function
                .parameters
                .iter()
                .for_each(|&name| pass.declare(name, VariableKind::Parameter, body.start));
            implicit(pass, "arg", function.dots);
            pass.statements(&function.body);
        });
        self.depth -= 1;
        self.function = outer;
    }
}
