//! What a callee takes, and how arguments meet its parameters.

use ferrule_syntax::Tree;
use ferrule_syntax::ast::{Arg, ArgKind, ExprKind};

use super::{Class, Function, Lookup, Parameter, ParameterKind, Type, Types};
use crate::index::Passing;

#[derive(Clone)]
pub struct Signature<'db> {
    /// For a class, its `__init__`.
    pub function: Function<'db>,
    /// Without the one that takes the receiver.
    pub parameters: &'db [Parameter],
    pub receiver: Option<Type<'db>>,
}

pub struct Matching {
    /// For each argument, the position of its parameter, if it has one that is known.
    pub parameters: Vec<Option<usize>>,
    /// Each is certain, whatever `*` and `**` arguments hold.
    pub mismatches: Vec<Mismatch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mismatch {
    /// The first positional argument that is left over.
    TooMany {
        argument: usize,
    },
    UnknownKeyword {
        argument: usize,
    },
    /// The parameter of that name is taken by position only.
    PositionalOnly {
        argument: usize,
    },
    Repeated {
        argument: usize,
    },
    Missing {
        parameter: usize,
    },
}

impl<'db> Signature<'db> {
    pub fn matching(&self, tree: &Tree, args: &[Arg]) -> Matching {
        self.match_passed(args.iter().map(|arg| match arg.kind {
            ArgKind::Positional => Passing::Positional,
            ArgKind::Star => Passing::Star,
            ArgKind::DoubleStar => Passing::DoubleStar,
            ArgKind::Keyword(keyword) => match tree[keyword].kind {
                ExprKind::Name(name) => Passing::Keyword(tree.text(name)),
                _ => Passing::DoubleStar,
            },
        }))
    }

    /// Whether a call with this many positional arguments fits.
    pub fn takes(&self, count: usize) -> bool {
        self.match_passed(std::iter::repeat_n(Passing::Positional, count)).mismatches.is_empty()
    }

    pub(super) fn match_passed<'a>(&self, passed: impl Iterator<Item = Passing<&'a str>>) -> Matching {
        use ParameterKind::{DoubleStar, KeywordOnly, Plain, PositionalOnly, Star};
        let all = self.parameters;
        let of_kind = |kind| all.iter().position(|it| it.kind == kind);
        let positional = all.iter().take_while(|it| matches!(it.kind, PositionalOnly | Plain)).count();
        let (mut parameters, mut mismatches) = (Vec::new(), Vec::new());
        let mut is_filled = vec![false; all.len()];
        let (mut next, mut has_star, mut has_double_star) = (0, false, false);
        for (argument, passing) in passed.enumerate() {
            has_star |= passing == Passing::Star;
            has_double_star |= passing == Passing::DoubleStar;
            let parameter = match passing {
                Passing::Star | Passing::DoubleStar => None,
                Passing::Positional => {
                    let parameter = if next < positional { Some(next) } else { of_kind(Star) };
                    if parameter.is_none() && next == positional {
                        mismatches.push(Mismatch::TooMany { argument });
                    }
                    next += 1;
                    parameter.filter(|_| !has_star)
                }
                Passing::Keyword(name) => {
                    let named =
                        all.iter().position(|it| *it.name == *name && !matches!(it.kind, Star | DoubleStar));
                    let parameter = named.filter(|&it| all[it].kind != PositionalOnly);
                    match (parameter, of_kind(DoubleStar)) {
                        (Some(it), _) if is_filled[it] => mismatches.push(Mismatch::Repeated { argument }),
                        (None, None) if named.is_some() => {
                            mismatches.push(Mismatch::PositionalOnly { argument })
                        }
                        (None, None) => mismatches.push(Mismatch::UnknownKeyword { argument }),
                        _ => {}
                    }
                    parameter.or(of_kind(DoubleStar)).or(named)
                }
            };
            parameter.inspect(|&it| is_filled[it] = true);
            parameters.push(parameter);
        }
        let is_missing = |&(at, it): &(usize, &Parameter)| {
            let may_be_spread = match it.kind {
                PositionalOnly => has_star,
                Plain => has_star || has_double_star,
                KeywordOnly => has_double_star,
                Star | DoubleStar => true,
            };
            !is_filled[at] && it.default.is_none() && !may_be_spread
        };
        mismatches.extend(
            all.iter().enumerate().filter(is_missing).map(|(parameter, _)| Mismatch::Missing { parameter }),
        );
        Matching { parameters, mismatches }
    }
}

impl<'db> Types<'db> {
    /// Every way to call it: overloads in order, for each alternative that can be called. A call is wrong only if
    /// it fits none. `None` if there may be other ways, and empty if it certainly cannot be called.
    pub fn signatures(&self, callee: &Type<'db>) -> Option<Vec<Signature<'db>>> {
        let mut all = Vec::new();
        for alternative in callee.alternatives() {
            match alternative {
                Type::Function(_) | Type::Method(..) => all.extend(overloads(alternative)),
                Type::Class(class) => all.extend(self.constructors(*class)?),
                Type::Instance(_) => match self.look_up(alternative, "__call__") {
                    Lookup::Found(it) if it.ty.function().is_some() => all.extend(overloads(&it.ty)),
                    Lookup::Absent
                        if self
                            .as_instance(alternative)?
                            .class
                            .firmware()
                            .is_none_or(|it| it == "builtins") => {}
                    _ => return None,
                },
                Type::Literal(_)
                | Type::Tuple(_)
                | Type::Module(_)
                | Type::Generator(_)
                | Type::Coroutine(_) => {}
                _ => return None,
            }
        }
        Some(all)
    }

    pub(super) fn constructors(&self, class: Class<'db>) -> Option<Vec<Signature<'db>>> {
        let ancestry = self.ancestry(class);
        let (owner, variable) = ancestry.classes.iter().find_map(|owner| {
            let members = &owner.term().members;
            Some((owner, members.get("__init__").or(members.get("__new__"))?))
        })?;
        if !ancestry.is_complete && *owner != class || owner.is("builtins", "object") {
            return None;
        }
        let receiver = std::rc::Rc::new(Type::instance(class, true));
        let mut all = Vec::new();
        for alternative in self.evaluate(owner.0.at(*variable)).alternatives() {
            all.extend(overloads(&Type::Method(alternative.function()?, receiver.clone())));
        }
        Some(all).filter(|it| !it.is_empty())
    }
}

/// Of one function or method.
pub(super) fn overloads<'db>(callee: &Type<'db>) -> Vec<Signature<'db>> {
    let receiver = if let Type::Method(_, receiver) = callee { Some(&**receiver) } else { None };
    let earlier = |it: &Function<'db>| it.term().previous.map(|id| Function(it.0.at(id)));
    let signatures = std::iter::successors(callee.function(), earlier).map(|function| {
        let all = &function.term().parameters;
        let takes_receiver =
            receiver.is_some() && all.first().is_some_and(|it| it.kind != ParameterKind::Star);
        Signature { function, parameters: &all[usize::from(takes_receiver)..], receiver: receiver.cloned() }
    });
    let mut all: Vec<_> = signatures.collect();
    all.reverse();
    all
}
