//! What can go wrong with an attribute or a method: values of unknown type, overrides and callers out of sight.

use std::rc::Rc;

use ferrule_compiler::scope::ScopeKind;
use rustc_hash::FxHashSet;

use super::{Refusal, Renaming, Use, Verdict, reflection, refuse_any, refuse_at};
use crate::ide::mention::MentionKind;
use crate::types::{Class, Lookup, Place, Source, Type, Types};

/// The firmware looks for these on any object that it is given: as a stream, a block device, a file system, a
/// generator, a mapping, a pin or a task.
#[rustfmt::skip]
const PROTOCOLS: &[&str] = &[
    "read", "readinto", "readline", "write", "flush", "seek", "close", "ioctl", "fileno", "readblocks",
    "writeblocks", "sync", "count", "mount", "umount", "open", "ilistdir", "stat", "statvfs", "mkdir", "rmdir",
    "remove", "rename", "chdir", "getcwd", "send", "throw", "keys", "value", "cancel",
];

/// A class that has one of these is handed the names of attributes.
const HOOKS: &[&str] = &["__getattr__", "__setattr__", "__delattr__", "__set_name__"];

/// The classes whose instances can have the attribute, and all that they inherit from.
struct Family<'db> {
    places: FxHashSet<Place>,
    files: Vec<Rc<Types<'db>>>,
}

pub fn check<'db>(renaming: &Renaming<'_, 'db, '_>, is_global: bool) -> Verdict {
    let Renaming { old, new, renamed, others, .. } = renaming;
    let attributes = || renamed.iter().filter(|it| matches!(it.mention.kind, MentionKind::Attribute(..)));
    let is_foreign = |ty: &Type<'db>| match ty {
        Type::Module(_) => !is_global,
        Type::Literal(_) | Type::Unknown => false,
        _ => class_of(ty).is_none_or(|it| it.firmware().is_some()),
    };
    refuse_any(
        attributes().filter(|it| receives(it, is_foreign)),
        "has it on something that is not the project's own",
    )?;
    let owners: Vec<_> =
        renamed.iter().flat_map(|it| classes(it).into_iter().map(move |class| (it, class))).collect();
    if owners.is_empty() {
        return Ok(());
    }
    if let Some(name) = [old, new].into_iter().find(|name| PROTOCOLS.contains(name)) {
        return Err(Refusal(format!("the firmware may call `{name}` on an object that it is given")));
    }

    let is_attribute = |it: &&Use<'db>| matches!(it.mention.kind, MentionKind::Attribute(..));
    let all_attributes = || renamed.iter().chain(others).filter(is_attribute);
    let is_unknown = |it: &&Use<'db>| !it.is_resolved || receives(it, |ty| *ty == Type::Unknown);
    refuse_any(all_attributes().filter(is_unknown), &format!("uses `.{old}` on a value of unknown type"))?;
    if others.iter().any(|it| !classes(it).is_empty()) || others.iter().any(|it| is_attribute(&it)) {
        let reason = format!("uses `.{old}` on a value that may be of another class with that name in it");
        refuse_any(all_attributes().filter(|it| may_be_stand_in(it)), &reason)?;
    }

    let family = Family::of(renaming, &owners)?;
    let is_kin = |it: &&Use<'db>| classes(it).into_iter().any(|class| family.has(&it.types, class));
    refuse_any(
        others.iter().filter(is_kin),
        &format!("has a `{old}` of its own in a related class, as an override"),
    )?;
    let may_overwrite =
        |it: &&Use<'db>| is_attribute(it) && it.is_write() && receives(it, |ty| *ty == Type::Unknown);
    let namesakes = renaming.search.uses(new);
    refuse_any(namesakes.iter().filter(|it| is_kin(it) || may_overwrite(it)), &renaming.collision())?;

    let mut files = family.files.clone();
    for name in [old, new] {
        files.extend(
            renaming
                .search
                .files_with(name)
                .into_iter()
                .filter(|it| reflection::string(&it.code, name).is_some()),
        );
    }
    // The string may be handed to any other file.
    if files.len() > family.files.len() {
        files.extend(reflection::BY_STRING.iter().flat_map(|word| renaming.search.files_with(word)));
    }
    for types in files {
        reflection::check(renaming, &types, |ty| {
            *ty == Type::Unknown || class_of(ty).is_some_and(|it| family.has(&types, it))
        })?;
        reflection::check_name_queries(renaming, &types)?;
        reflection::forbid(&types.code, &["eval", "exec", "locals", "__import__", "__set_name__"])?;
    }
    Ok(())
}

fn receives<'db>(it: &Use<'db>, test: impl Fn(&Type<'db>) -> bool) -> bool {
    it.mention.receiver(&it.types).is_some_and(|receiver| receiver.alternatives().iter().any(test))
}

/// Only `self`, a class and a new instance are certain: an annotation promises nothing, and a container can be
/// filled from anywhere.
fn may_be_stand_in(it: &Use<'_>) -> bool {
    let code = it.code();
    let before: Vec<_> = code.tokens_before(it.mention.range.start()).skip(1).take(2).collect();
    let is_self =
        before.first().is_some_and(|name| ["self", "cls"].contains(&code.excerpt(name.range).as_str()));
    !is_self
        && receives(
            it,
            |ty| matches!(ty, Type::Instance(instance) if !instance.is_exact && instance.class.firmware().is_none()),
        )
}

fn class_of<'db>(ty: &Type<'db>) -> Option<Class<'db>> {
    match ty {
        Type::Instance(instance) => Some(instance.class),
        Type::Class(class) | Type::Super(class) => Some(*class),
        _ => None,
    }
}

/// The project's classes that a use is in the body of, or is an attribute of.
fn classes<'db>(it: &Use<'db>) -> Vec<Class<'db>> {
    let mut all = match it.mention.kind {
        MentionKind::Variable(occurrence) => it.types.class_of(occurrence.owner).into_iter().collect(),
        MentionKind::Attribute(chain, position) => {
            it.types.before_trailer(chain, position).alternatives().iter().filter_map(class_of).collect()
        }
        MentionKind::Keyword(..) | MentionKind::Imported => Vec::new(),
    };
    all.retain(|class| class.firmware().is_none());
    all
}

impl<'db> Family<'db> {
    fn of(renaming: &Renaming<'_, 'db, '_>, owners: &[(&Use<'db>, Class<'db>)]) -> Result<Self, Refusal> {
        let mut family = Self { places: FxHashSet::default(), files: Vec::new() };
        let (mut heirs, mut pending) = (FxHashSet::default(), Vec::new());
        for &(it, class) in owners {
            if it.types.place(&class.into()).is_some_and(|place| heirs.insert(place)) {
                family.add(renaming, &it.types, class)?;
                pending.push(class.name());
            }
        }
        while let Some(name) = pending.pop() {
            for types in renaming.search.files_with(name) {
                let scopes =
                    types.code.scopes.iter().filter(|(_, it)| matches!(it.kind, ScopeKind::Class(_)));
                for class in scopes.filter_map(|(scope, _)| types.class_of(scope)) {
                    let ancestry = types.ancestry(class);
                    let place = |it: &Class<'db>| types.place(&(*it).into());
                    let is_heir = ancestry.classes.iter().filter_map(place).any(|it| heirs.contains(&it));
                    // With a base that is not known, it may be one.
                    if (is_heir
                        || !ancestry.is_complete && types.code.tree.symbols.find(renaming.old).is_some())
                        && place(&class).is_some_and(|it| heirs.insert(it))
                    {
                        family.add(renaming, &types, class)?;
                        pending.push(class.name());
                    }
                }
                family.files.push(types);
            }
        }
        let mut seen = FxHashSet::default();
        family.files.retain(|it| seen.insert(it.source()));
        Ok(family)
    }

    fn add(&mut self, renaming: &Renaming<'_, 'db, '_>, types: &Types<'db>, class: Class<'db>) -> Verdict {
        let ancestry = types.ancestry(class);
        if !ancestry.is_complete {
            return Err(Refusal(format!(
                "`{}` has a base class that we cannot see, and which may use the name",
                class.name()
            )));
        }
        for &ancestor in ancestry.classes.iter() {
            let Some(place) = types.place(&ancestor.into()).filter(|&it| self.places.insert(it)) else {
                continue;
            };
            let has = |name: &&str| matches!(types.member(&Type::Class(ancestor), name), Lookup::Found(_));
            let Source::File(file) = place.source else {
                if let Some(name) = [renaming.old, renaming.new].into_iter().find(has) {
                    return Err(Refusal(format!(
                        "the firmware's base class `{}` has `{name}`",
                        ancestor.name()
                    )));
                }
                continue;
            };
            let home = renaming.search.load(file);
            let is_hook = |it: &&ferrule_compiler::scope::Occurrence| {
                place.whole.contains_range(it.range) && HOOKS.contains(&home.code.tree.text(it.name))
            };
            if let Some(hook) = home.code.scopes.occurrences.iter().find(is_hook) {
                return refuse_at(&home.code, hook.range, "gets the names of attributes as strings");
            }
            renaming.search.include([place.source].into_iter());
            self.files.push(home);
        }
        Ok(())
    }

    fn has(&self, types: &Types<'db>, class: Class<'db>) -> bool {
        class.firmware().is_none() && types.place(&class.into()).is_some_and(|it| self.places.contains(&it))
    }
}
