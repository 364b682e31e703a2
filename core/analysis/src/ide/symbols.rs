//! A file's outline.

use ferrule_syntax::ast::{Block, ExprKind, Function, Ident, Stmt, StmtKind};
use ferrule_syntax::{Child, Symbol as Name};
use rustc_hash::FxHashSet;
use text_size::TextRange;

use super::constant;
use crate::code::Code;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    Class,
    Function,
    Method,
    Property,
    Variable,
    /// A variable in a class's body.
    Field,
    Constant,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    pub name: String,
    pub kind: SymbolKind,
    /// A function's parameters, or a constant's value.
    pub detail: Option<String>,
    /// The whole statement.
    pub range: TextRange,
    pub name_range: TextRange,
    pub children: Vec<Symbol>,
}

pub fn symbols(code: Code<'_>) -> Vec<Symbol> {
    Outline::of(&code, Container::Module, code.tree.body)
}

/// A function's parameters and result, as written.
fn signature(code: &Code<'_>, function: &Function) -> String {
    let written = code.tree[function.params].iter().filter(|param| !param.range.is_empty());
    let params: Vec<_> = written.map(|param| code.excerpt(param.range)).collect();
    let returns = function.returns.map(|it| format!(" -> {}", code.excerpt(code.tree[it].range)));
    format!("({}){}", params.join(", "), returns.unwrap_or_default())
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Container {
    Module,
    Class,
    Function,
}

/// The symbols directly in one module, class or function.
struct Outline<'a> {
    code: &'a Code<'a>,
    container: Container,
    symbols: Vec<Symbol>,
    /// A variable is listed where it is first assigned.
    listed: FxHashSet<Name>,
}

impl<'a> Outline<'a> {
    fn of(code: &'a Code<'a>, container: Container, body: Block) -> Vec<Symbol> {
        let mut outline = Self { code, container, symbols: Vec::new(), listed: FxHashSet::default() };
        outline.block(body);
        outline.symbols
    }

    fn block(&mut self, block: Block) {
        let code = self.code;
        for stmt in &code.tree[block] {
            match stmt.kind {
                StmtKind::Function(function) => {
                    let is_property =
                        ["property", "setter"].iter().any(|it| code.has_decorator(&function, it));
                    let kind = match self.container {
                        Container::Class if is_property => SymbolKind::Property,
                        Container::Class => SymbolKind::Method,
                        _ => SymbolKind::Function,
                    };
                    let children = Self::of(code, Container::Function, function.body);
                    self.add(stmt, function.name, kind, Some(signature(code, &function)), children);
                }
                StmtKind::Class(class) => {
                    let children = Self::of(code, Container::Class, class.body);
                    self.add(stmt, class.name, SymbolKind::Class, None, children);
                }
                // The header above could not be read, so these may well be a function's locals.
                StmtKind::Invalid(body) => self.symbols.extend(Self::of(code, Container::Function, body)),
                _ => {
                    self.variables(stmt);
                    code.tree.each_child_of_stmt(stmt, |child| {
                        if let Child::Block(inner) = child {
                            self.block(inner);
                        }
                    });
                }
            }
        }
    }

    fn variables(&mut self, stmt: &Stmt) {
        let code = self.code;
        code.each_assigned(stmt, &mut |target| {
            let (ExprKind::Name(name), range) = (code.tree[target].kind, code.tree[target].range) else {
                return;
            };
            let constants = &code.scopes.constants;
            let declared = constants.binary_search_by_key(&range.start(), |it| it.range.start()).ok();
            let value = declared.map(|index| constant::display(&constants[index].value, code.board.float));
            let kind = match self.container {
                _ if value.is_some() => SymbolKind::Constant,
                Container::Module => SymbolKind::Variable,
                Container::Class => SymbolKind::Field,
                Container::Function => return,
            };
            if !self.listed.contains(&name) {
                self.add(stmt, Ident { name, range }, kind, value, Vec::new());
            }
        });
    }

    fn add(
        &mut self,
        stmt: &Stmt,
        ident: Ident,
        kind: SymbolKind,
        detail: Option<String>,
        children: Vec<Symbol>,
    ) {
        let name = self.code.tree.text(ident.name);
        // Editors refuse the whole outline over one blank name.
        if name.trim_matches(|it: char| it.is_whitespace() || it == '\u{feff}').is_empty() {
            return self.symbols.extend(children);
        }
        self.listed.insert(ident.name);
        let (name, range) = (name.to_owned(), stmt.range.cover(ident.range));
        self.symbols.push(Symbol { name, kind, detail, range, name_range: ident.range, children });
    }
}
