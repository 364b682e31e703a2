//! The annotations of a viper function, which the board reads in the scope pass.

use ferrule_syntax::ast::{ExprId, Function, Ident};
use ferrule_syntax::{DeviceError, Tree};

use super::Type;
use crate::CompileError;
use crate::fold::Folded;

const CHOICES: &str = "`int`, `uint`, `bool`, `object`, `ptr`, `ptr8`, `ptr16` or `ptr32`";

#[derive(Default)]
pub(crate) struct Signature {
    pub(super) params: Vec<(Ident, Type)>,
    pub(super) returns: Type,
    pub(crate) errors: Vec<CompileError>,
}

impl Signature {
    pub(crate) fn read(tree: &Tree, folded: &Folded<'_>, function: &Function) -> Self {
        let mut errors = Vec::new();
        let mut last_unknown = None;
        let mut type_of = |annotation: Option<ExprId>| {
            let Some(annotation) = annotation else { return Type::Object };
            let name = folded.name(folded.resolve(annotation)).map(|name| tree.text(name));
            name.and_then(Type::from_name).unwrap_or_else(|| {
                let message = match name {
                    Some(name) => {
                        last_unknown = Some(name);
                        format!("viper has no type `{name}`: use {CHOICES}")
                    }
                    None => format!("a viper annotation must be {CHOICES}, or be left out"),
                };
                let device = DeviceError::syntax("annotation must be an identifier", folded.line(annotation));
                errors.push(CompileError::new(tree[annotation].range, message, Some(device)));
                Type::Unknown
            })
        };
        let params = tree[function.params]
            .iter()
            .filter_map(|param| Some((param.name?, type_of(param.annotation))))
            .collect();
        let returns = type_of(function.returns);
        // On the board each unknown name replaces the text of the error before it, and keeps its line.
        if let Some((name, device)) = last_unknown.zip(errors.first_mut().and_then(|it| it.device.as_mut())) {
            *device = DeviceError::new("ViperTypeError", format!("unknown type '{name}'"), device.line);
        }
        Self { params, returns, errors }
    }
}
