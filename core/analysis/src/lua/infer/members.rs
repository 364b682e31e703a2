//! Finds a table's fields, in the table itself and in those that its metatable leads to.

use std::cell::RefCell;
use std::rc::Rc;

use ferrule_lua::ast::ExprKind;
use rustc_hash::FxHashMap;

use super::{ByOwner, Definition, Inference, MAX_CHOICES, Value};
use crate::db::File;
use crate::lua::Script;

impl<'db> Inference<'db> {
    /// A field of `owner`, as `script` sees it.
    pub fn member(&self, script: Script<'db>, owner: Value, name: &'db str) -> Option<Definition> {
        match owner.api_owner() {
            Some(("_G", _)) => self.global_definition(script, name),
            Some((path, _)) => script.api.get(path, name).map(Definition::Api).or_else(|| {
                let elsewhere =
                    || script.assigners(&format!("{}.{name}", path.split('.').next().unwrap_or(path)));
                let table = self.value_of(script, script.api.get("", path).map(Definition::Api));
                let table = if table == Value::Unknown { owner } else { table };
                self.own_field(script, table, name)
                    .or_else(|| self.field_in(script, elsewhere(), table, name))
            }),
            None if self.is_strict => None,
            None if let Value::Module(file) = owner => script.sibling(file).own_global(name),
            None => {
                let family = self.family(script, owner);
                let nearby = family.iter().find_map(|&table| self.own_field(script, table, name));
                let elsewhere =
                    |&table| self.field_in(script, script.assigners(&format!(".{name}")), table, name);
                nearby.or_else(|| family.iter().take(MAX_CHOICES).find_map(elsewhere))
            }
        }
    }

    /// One that the table's own file assigns, or `script`, or the file that asks.
    pub(super) fn own_field(&self, script: Script<'db>, table: Value, name: &'db str) -> Option<Definition> {
        let home = if let Value::Table(file, _) = table { file } else { script.file() };
        self.field_in(script, [home, script.file(), self.script.file()], table, name)
    }

    fn field_in(
        &self,
        script: Script<'db>,
        files: impl IntoIterator<Item = File>,
        table: Value,
        name: &'db str,
    ) -> Option<Definition> {
        files.into_iter().take(MAX_CHOICES).find_map(|file| {
            let script = script.sibling(file);
            let assignments = script.facts.fields.get(&script.tree.symbols.find(name)?)?;
            let by_owner = remembered(&self.fields, (file, name), || {
                // The last one in wins: the first that is not nil.
                let mut ranked = Vec::from_iter(assignments.iter().rev());
                ranked.sort_by_key(|(_, it)| it.value.is_none_or(|it| script.tree[it].kind != ExprKind::Nil));
                ranked.into_iter().map(|&(owner, it)| (self.prefix(script, owner), it)).collect()
            });
            Some(Definition::User(file, *by_owner.get(&table)?))
        })
    }

    pub(super) fn metatables(&self, script: Script<'db>) -> ByOwner<Value> {
        remembered(&self.metatables, script.file(), || {
            script
                .facts
                .metatables
                .iter()
                .map(|&(table, meta)| (self.expr(script, table), self.expr(script, meta)))
                .collect()
        })
    }

    /// A table, and those that its `__index` leads to.
    pub fn lineage(&self, script: Script<'db>, table: Value) -> Vec<Value> {
        let parent = |&table: &Value| {
            let Value::Table(file, _) = table else { return None };
            let home = script.sibling(file);
            let metatable = *self.metatables(home).get(&table)?;
            // `self.__index = self` and the like are not always seen, so a metatable stands in for its index.
            let index = self.value_of(home, self.own_field(home, metatable, "__index"));
            [index, metatable].into_iter().find(|&it| it != table && matches!(it, Value::Table(..)))
        };
        std::iter::successors(Some(table).filter(|it| matches!(it, Value::Table(..))), parent)
            .take(MAX_CHOICES)
            .collect()
    }

    /// The same, then its instances, since `self` stands for those too.
    pub fn family(&self, script: Script<'db>, table: Value) -> Vec<Value> {
        let mut family = self.lineage(script, table);
        if let Value::Table(file, _) = table {
            let home = script.sibling(file);
            let tables =
                home.facts.metatables.iter().take(4 * MAX_CHOICES).map(|&(it, _)| self.expr(home, it));
            family.extend(tables.filter(|&it| self.lineage(home, it).get(1) == Some(&table)));
        }
        family
    }
}

/// While it is being made, a cycle finds it empty.
fn remembered<K: Copy + Eq + std::hash::Hash, T>(
    memory: &RefCell<FxHashMap<K, ByOwner<T>>>,
    key: K,
    make: impl FnOnce() -> FxHashMap<Value, T>,
) -> ByOwner<T> {
    if let Some(known) = memory.borrow().get(&key) {
        return known.clone();
    }
    memory.borrow_mut().insert(key, Rc::default());
    let mut made = make();
    made.remove(&Value::Unknown);
    let made = Rc::new(made);
    memory.borrow_mut().insert(key, made.clone());
    made
}
