//! Types, written as annotations are.

use super::{Literal, Type, Types};
use crate::imports::Imported;

impl<'db> Types<'db> {
    /// Such as `list[Pin] | None`. A value is shown by its class, and a part that is unknown as `Unknown`.
    pub fn display(&self, ty: &Type<'db>) -> String {
        let listed = |all: &[Type<'db>]| all.iter().map(|it| self.display(it)).collect::<Vec<_>>().join(", ");
        match ty {
            Type::Unknown | Type::Never => "Unknown".to_owned(),
            Type::Literal(Literal::None) => "None".to_owned(),
            Type::Literal(literal) => literal.class().to_owned(),
            Type::Instance(instance) => {
                let name = match instance.class.name() {
                    "_Ticks" => "int",
                    name if instance.class.firmware().is_some() => name.trim_start_matches('_'),
                    name => name,
                };
                match instance.arguments.as_deref().filter(|all| all.iter().any(|it| *it != Type::Unknown)) {
                    Some([item, ..]) if name == "tuple" => format!("tuple[{}, ...]", self.display(item)),
                    Some(arguments) => format!("{name}[{}]", listed(arguments)),
                    None => name.to_owned(),
                }
            }
            Type::Tuple(items) if items.is_empty() => "tuple[()]".to_owned(),
            Type::Tuple(items) => format!("tuple[{}]", listed(items)),
            Type::Class(class) => format!("type[{}]", class.name()),
            Type::Function(function) | Type::Method(function, _) => format!("def {}", function.name()),
            Type::Module(module) => match &**module {
                Imported::Firmware(module) => format!("module {}", module.name),
                _ => "module".to_owned(),
            },
            Type::Iterator(item) => format!("Iterable[{}]", self.display(item)),
            Type::Generator(both) => format!("Generator[{}]", self.display(&both[0])),
            Type::Coroutine(result) => format!("Coroutine[{}]", self.display(result)),
            Type::Super(_) => "super".to_owned(),
            Type::Property(_) => "property".to_owned(),
            Type::StaticMethod(function) | Type::ClassMethod(function) => self.display(function),
            Type::Form(name) | Type::Variable(name) => (*name).to_owned(),
            Type::Union(all) => {
                let mut texts: Vec<_> = all.iter().map(|it| self.display(it)).collect();
                texts.sort_by_cached_key(|it| (it == "Unknown", it == "None", it.clone()));
                texts.dedup();
                texts.join(" | ")
            }
        }
    }
}
