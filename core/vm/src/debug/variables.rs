//! A frame's variables and what is inside values, as a tree that is opened bit by bit.

use std::ops::Range;
use std::rc::Rc;

use ferrule_compiler::debug::Local;
use ferrule_compiler::scope::NameKind;
use ferrule_compiler::viper::Type;
use ferrule_compiler::{CompiledModule, Mode};

use super::evaluate::Edit;
use super::expression::{Expression, compile};
use super::preview::Previewer;
use super::slots::Slot;
use super::{FrameId, Run, Trouble};
use crate::objects::{module, named_tuple, table};
use crate::types::{self, field, flag};
use crate::value::{Res, Value};
use crate::vm::Vm;

/// The bytes of a value's text in a list, and alone.
const PREVIEW_BYTES: usize = 500;
const RESULT_BYTES: usize = 64 << 10;
/// A larger dict is paged, as sequences are.
const MAX_NAMED_ENTRIES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScopeKind {
    Locals,
    Closure,
    Globals,
}

pub struct Scope {
    pub kind: ScopeKind,
    pub node: Node,
}

/// Something with variables in it. Good until the run moves.
#[derive(Clone)]
pub struct Node {
    frame: Option<FrameId>,
    /// Has to run again for the value to be there.
    origin: Option<Rc<CompiledModule>>,
    content: Content,
    /// An expression for it, or nothing for a scope.
    path: Option<String>,
}

#[derive(Clone, Copy)]
enum Content {
    Scope(ScopeKind),
    Value(Value),
}

pub struct Variable {
    pub name: String,
    pub value: String,
    pub type_name: String,
    /// An expression that gives it.
    pub path: Option<String>,
    pub node: Option<Node>,
    /// How many of the variables in it have a name, and how many a number.
    pub named: usize,
    pub numbered: usize,
}

/// Which of a node's variables are wanted. The named ones come first.
#[derive(Clone, Debug)]
pub struct Page {
    pub named: bool,
    pub numbered: bool,
    pub range: Range<usize>,
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Slot(Slot),
    /// A key of a dict, or a name in an instance's or a module's table.
    Entry(Value, Value),
    /// Set as a program would set it.
    Attribute(Value, Value),
    Item(Value, usize),
    /// It cannot be assigned.
    Fixed(Value),
}

/// A variable before it is described. `suffix` leads to it from its parent.
struct Member {
    name: String,
    suffix: Option<String>,
    target: Target,
}

impl Node {
    pub(super) fn result(frame: Option<FrameId>, origin: Option<Rc<CompiledModule>>, source: &str) -> Self {
        let is_name = source.chars().all(|c| c.is_alphanumeric() || "_.".contains(c));
        let path = origin.is_some().then(|| if is_name { source.to_owned() } else { format!("({source})") });
        Self { frame, origin, content: Content::Value(Value::NONE), path }
    }
}

impl Vm {
    fn read_target(&mut self, target: &Target) -> Res {
        match *target {
            Target::Slot(slot) => self.read_slot(slot),
            Target::Entry(owner, key) => Ok(table::map(owner).get(self, key)?.unwrap_or(Value::NONE)),
            Target::Attribute(owner, name) => {
                let name = self.to_name(name)?;
                self.attribute(owner, name)
            }
            Target::Item(sequence, index) => {
                let started = self.begin_item(sequence, Value::small(index as i32));
                self.finish(started)
            }
            Target::Fixed(value) => Ok(value),
        }
    }

    /// Gives the value back.
    pub(super) fn store_in(&mut self, target: &Target, value: Value) -> Res {
        match *target {
            Target::Slot(slot) => self.write_slot(slot, value)?,
            Target::Entry(owner, key) if !table::map(owner).has(self, table::flag::FIXED) => {
                table::map(owner).set(self, key, value)?;
            }
            Target::Attribute(owner, name) => {
                let name = self.to_name(name)?;
                self.set_attribute(owner, name, value)?;
            }
            Target::Item(sequence, index) => {
                let started = self.begin_set_item(sequence, Value::small(index as i32), value);
                self.finish(started)?;
            }
            Target::Entry(..) | Target::Fixed(_) => return Err(self.type_error("this cannot be changed")),
        }
        Ok(value)
    }

    fn keys_of(&self, owner: Value) -> impl Iterator<Item = Value> {
        let (mut place, is_set) = (0, matches!(self.type_of(owner), types::SET | types::FROZENSET));
        std::iter::from_fn(move || match is_set {
            true => table::keys(owner).next_entry(self, &mut place),
            false => table::map(owner).next_entry(self, &mut place),
        })
        .map(|entry| entry.key(self))
    }

    /// The names in a table, in order, and those with underscores in front last.
    fn names_in(&self, owner: Value, prefix: &str, target: impl Fn(Value) -> Target) -> Vec<Member> {
        let member = |key| {
            let name = String::from_utf8_lossy(self.mem.bytes(self.text_of(key)?)).into_owned();
            Some(Member { suffix: Some(format!("{prefix}{name}")), name, target: target(key) })
        };
        let mut members = Vec::from_iter(self.keys_of(owner).filter_map(member));
        members.sort_by_cached_key(|it| (it.name.starts_with("__"), it.name.to_lowercase()));
        members
    }

    fn scope_members(&mut self, frame: Option<FrameId>, kind: ScopeKind) -> Res<Vec<Member>> {
        let activation = frame.and_then(|frame| self.activation(frame));
        let dict = match (&activation, kind) {
            (None, _) => self.script_globals()?,
            (Some(activation), ScopeKind::Globals) => activation.code.globals,
            (_, ScopeKind::Locals) if let Some(dict) = frame.and_then(|frame| self.namespace(frame)) => dict,
            (Some(activation), _) => {
                let is_shown = |(local, slot): &(Local, Slot)| {
                    (local.kind == NameKind::Free) == (kind == ScopeKind::Closure)
                        && (slot.word.is_some() || self.mem.item(slot.address, 0) != Value::NULL)
                };
                let member = |(Local { name, .. }, slot)| Member {
                    suffix: Some(name.clone()),
                    name,
                    target: Target::Slot(slot),
                };
                return Ok(self.slots_in(activation).into_iter().filter(is_shown).map(member).collect());
            }
        };
        Ok(self.names_in(dict, "", |key| Target::Entry(dict, key)))
    }

    /// The attributes that a value holds itself.
    fn attributes_of(&self, value: Value) -> Vec<Member> {
        let of = |table: Value| self.names_in(table, ".", |name| Target::Attribute(value, name));
        let given = |name: Value| {
            let text = self.qstr_text(name.as_qstr()?);
            Some(Member {
                suffix: Some(format!(".{text}")),
                name: text,
                target: Target::Attribute(value, name),
            })
        };
        let mut members = match self.type_of(value) {
            types::MODULE => of(self.mem.field(value, module::GLOBALS)),
            types::TYPE if self.has_flag(value, flag::CLASS) => of(self.mem.field(value, field::MEMBERS)),
            _ if self.is_class_instance(value) => {
                self.names_in(value, ".", |name| Target::Entry(value, name))
            }
            _ => named_tuple::fields(self, value).iter().copied().filter_map(given).collect(),
        };
        members.extend(given(q!(args).into()).filter(|_| self.is_exception(value)));
        members
    }

    fn item_count(&mut self, value: Value) -> usize {
        let part = self.native_part(value);
        let has_items = self.is_dict(part)
            || matches!(
                self.type_of(part),
                types::LIST
                    | types::TUPLE
                    | types::SET
                    | types::FROZENSET
                    | types::DEQUE
                    | types::BYTES
                    | types::BYTEARRAY
                    | types::ARRAY
                    | types::MEMORYVIEW
            );
        if has_items { self.len(part).unwrap_or(0) } else { 0 }
    }

    /// How many variables in it have names, and how many numbers.
    fn counts_of(&mut self, value: Value) -> (usize, usize) {
        let (attributes, items) = (self.attributes_of(value).len(), self.item_count(value));
        let are_named = self.is_dict(self.native_part(value)) && items <= MAX_NAMED_ENTRIES;
        if are_named { (attributes + items, 0) } else { (attributes, items) }
    }

    fn items_in(&mut self, value: Value, range: Range<usize>, previewer: &mut Previewer) -> Vec<Member> {
        let (part, range) = (self.native_part(value), range.start..range.end.min(self.item_count(value)));
        if !self.is_dict(part) && !matches!(self.type_of(part), types::SET | types::FROZENSET) {
            let item = |index| Member {
                name: format!("{index}"),
                suffix: Some(format!("[{index}]")),
                target: Target::Item(part, index),
            };
            return range.map(item).collect();
        }
        let keys = Vec::from_iter(self.keys_of(part).enumerate().skip(range.start).take(range.len()));
        let entry = |(index, key): (usize, Value)| {
            if !self.is_dict(part) {
                return Member { name: index.to_string(), suffix: None, target: Target::Fixed(key) };
            }
            let name = previewer.text(self, key);
            let is_literal = (self.is_str(key) || self.is_int(key)) && !name.ends_with('…');
            Member { suffix: is_literal.then(|| format!("[{name}]")), name, target: Target::Entry(part, key) }
        };
        keys.into_iter().map(entry).collect()
    }

    fn members(&mut self, node: &Node, page: &Page, previewer: &mut Previewer) -> Res<Vec<Member>> {
        if let Some(module) = node.origin.clone() {
            self.run_expression(&Expression { frame: node.frame, module })?;
        }
        let (mut members, value) = match node.content {
            Content::Scope(kind) => (self.scope_members(node.frame, kind)?, Value::NONE),
            Content::Value(value) => (self.attributes_of(value), value),
        };
        members.retain(|_| page.named);
        let items =
            page.range.start.saturating_sub(members.len())..page.range.end.saturating_sub(members.len());
        let mut members = Vec::from_iter(members.into_iter().take(page.range.end).skip(page.range.start));
        if if self.counts_of(value).1 > 0 { page.numbered } else { page.named } {
            members.extend(self.items_in(value, items, previewer));
        }
        Ok(members)
    }

    fn describe(&mut self, node: Node, value: Value, previewer: &mut Previewer) -> Variable {
        self.keep(value);
        let text = previewer.text(self, value);
        let (named, numbered) = self.counts_of(value);
        let (type_name, path) = (self.type_name(value), node.path.clone());
        let node = (named + numbered > 0).then_some(Node { content: Content::Value(value), ..node });
        Variable { name: String::new(), value: text, type_name, path, node, named, numbered }
    }

    pub(super) fn describe_result(&mut self, node: Node, value: Value) -> Variable {
        self.describe(node, value, &mut Previewer::new(RESULT_BYTES))
    }

    fn describe_member(&mut self, parent: &Node, member: Member, previewer: &mut Previewer) -> Variable {
        let prefix =
            if matches!(parent.content, Content::Scope(_)) { Some("") } else { parent.path.as_deref() };
        let path = prefix.zip(member.suffix).map(|(prefix, suffix)| prefix.to_owned() + &suffix);
        previewer.allow(self);
        let value = self.read_target(&member.target).unwrap_or_else(|raised| raised.0);
        let mut variable = self.describe(Node { path, ..parent.clone() }, value, previewer);
        if let Target::Slot(Slot { address, word: Some(ty) }) = member.target {
            variable.type_name = ty.name().into();
            if !ty.is_integer() && ty != Type::Bool {
                variable.value = format!("{ty}(0x{:08x})", self.mem.item(address, 0).0);
            }
        }
        Variable { name: member.name, ..variable }
    }

    fn member_named(&mut self, node: &Node, name: &str) -> Res<Option<Member>> {
        let previewer = &mut Previewer::new(PREVIEW_BYTES);
        let is_sequence =
            matches!(node.content, Content::Value(value) if !self.is_dict(self.native_part(value)));
        let page = match name.parse::<usize>() {
            Ok(index) if is_sequence => {
                Page { named: false, numbered: true, range: index..index.saturating_add(1) }
            }
            _ => Page { named: true, numbered: !is_sequence, range: 0..usize::MAX },
        };
        Ok(self.members(node, &page, previewer)?.into_iter().find(|member| member.name == name))
    }
}

impl Run<'_> {
    pub fn scopes(&self, frame: Option<FrameId>) -> Vec<Scope> {
        let slots = frame.and_then(|frame| self.vm.activation(frame)).map(|it| self.vm.slots_in(&it));
        let kinds = [
            slots.as_ref().map(|_| ScopeKind::Locals),
            slots
                .iter()
                .flatten()
                .any(|(local, _)| local.kind == NameKind::Free)
                .then_some(ScopeKind::Closure),
            Some(ScopeKind::Globals),
        ];
        let scope = |kind| Scope {
            kind,
            node: Node { frame, origin: None, content: Content::Scope(kind), path: None },
        };
        kinds.into_iter().flatten().map(scope).collect()
    }

    pub fn variables(&mut self, node: &Node, page: &Page) -> Result<Vec<Variable>, String> {
        self.vm.aside(|vm, _| {
            let previewer = &mut Previewer::new(PREVIEW_BYTES);
            let members = vm.members(node, page, previewer).map_err(|raised| vm.explain(raised))?;
            Ok(members.into_iter().map(|member| vm.describe_member(node, member, previewer)).collect())
        })
    }

    /// Gives one of a node's variables the value of an expression.
    pub fn assign(&mut self, node: &Node, name: &str, source: &str) -> Result<Variable, String> {
        let vm = &mut *self.vm;
        let expression = Expression { frame: node.frame, module: compile(source, vm.board, Mode::Eval)? };
        if matches!(node.content, Content::Value(value) if node.origin.is_some() && vm.heap.size_of(value.0).is_none())
        {
            return Err("this value is not part of the program".into());
        }
        let found = vm.aside(|vm, _| vm.member_named(node, name).map_err(|raised| vm.explain(raised)))?;
        let member = found.ok_or_else(|| format!("there is no variable `{name}` here"))?;
        let edit = Edit { expression, target: Some(member.target) };
        vm.rehearse(&edit)?.0?;
        vm.edit(edit)?;
        let parent = Node { origin: None, ..node.clone() };
        Ok(vm.aside(|vm, _| vm.describe_member(&parent, member, &mut Previewer::new(PREVIEW_BYTES))))
    }

    /// The type and the text of the exception, or the fault, at which the run has stopped.
    pub fn trouble(&mut self) -> Option<(String, String)> {
        Some(match self.vm.debug().here.trouble.clone()? {
            Trouble::Fault(cause) => ("HardFault".into(), cause),
            Trouble::Exception(exception) | Trouble::Unwound(exception) => self.vm.aside(|vm, _| {
                let (name, summary) = (vm.type_name(exception), vm.explain(crate::value::Raised(exception)));
                let text =
                    summary.strip_prefix(&name).filter(|rest| rest.is_empty() || rest.starts_with(':'));
                let text =
                    text.map_or(summary.clone(), |rest| rest.strip_prefix(": ").unwrap_or(rest).to_owned());
                (name, text)
            }),
        })
    }
}
