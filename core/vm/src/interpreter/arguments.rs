//! Binding a call's arguments to a function's parameters.

use ferrule_compiler::CodeKind;

use crate::code::Code;
use crate::native::Args;
use crate::objects::{function, table};
use crate::types;
use crate::value::{Raised, Res, Value};
use crate::vm::Vm;

impl Vm {
    /// Fills the registers at `registers`, which are null and which the collector can see.
    #[inline(always)]
    pub(crate) fn bind_arguments(
        &mut self,
        code: &Code,
        callee: Value,
        args: Args<'_>,
        registers: u32,
    ) -> Res<()> {
        if code.plain_arity == Some(args.positional.len() as u32) && args.keywords.is_empty() {
            self.mem.write_values(registers, args.positional);
            return Ok(());
        }
        self.bind_any_arguments(code, callee, args, registers)
    }

    fn bind_any_arguments(&mut self, code: &Code, callee: Value, args: Args<'_>, registers: u32) -> Res<()> {
        let signature = &code.signature;
        if matches!(code.kind, CodeKind::Viper | CodeKind::Assembler) {
            // It takes no keywords and ignores its defaults, so this raises.
            let count = signature.positional as usize;
            return args.only_positional(self, count..=count).map(drop);
        }
        let (flags, named) = (signature.flags, signature.names.len() as u32);
        let (own, extra) = args.positional.split_at(args.positional.len().min(signature.positional as usize));
        for (place, &argument) in (0..).zip(own) {
            self.mem.set_item(registers, place, argument);
        }
        if flags.var_args {
            let extra = self.new_tuple(extra)?;
            self.mem.set_item(registers, named, extra);
        } else if !extra.is_empty() {
            return Err(self.wrong_argument_count(code, signature.positional, args.positional.len()));
        }

        let required = signature.positional - signature.defaults;
        let uses_names = !args.keywords.is_empty() || flags.default_keywords;
        if !uses_names && (own.len() as u32) < required {
            return Err(self.wrong_argument_count(code, required, own.len()));
        }
        let others =
            if flags.var_keywords { Some(table::map(self.new_dict(args.keywords.len())?)) } else { None };
        if let Some(others) = others {
            self.mem.set_item(registers, named + u32::from(flags.var_args), others.0);
        }
        for &[name, argument] in args.keywords {
            self.bind_keyword(code, registers, others, name, argument)?;
        }
        for place in (own.len() as u32..signature.positional).rev() {
            if self.mem.item(registers, place) == Value::NULL {
                let Some(default) = place.checked_sub(required) else {
                    return Err(
                        self.type_error(format!("function missing required positional argument #{place}"))
                    );
                };
                self.mem.set_item(registers, place, function::default(self, callee, default));
            }
        }
        if named > signature.positional {
            if !uses_names {
                return Err(self.type_error("function missing keyword-only argument"));
            }
            self.default_keyword_only(code, callee, registers)?;
        }

        for &local in &signature.cells {
            let cell = self.new_object([types::CELL, self.mem.item(registers, local.into())])?;
            self.mem.set_item(registers, local.into(), cell);
        }
        Ok(())
    }

    /// `others` is the function's `**` parameter.
    fn bind_keyword(
        &mut self,
        code: &Code,
        registers: u32,
        others: Option<table::Map>,
        name: Value,
        argument: Value,
    ) -> Res<()> {
        let text = |vm: &Vm| vm.qstr_text(name.as_qstr().unwrap_or(q!("")));
        let slot = match (code.signature.names.iter().position(|&parameter| name == parameter.into()), others)
        {
            (Some(place), _) => registers + place as u32 * 4,
            (None, Some(others)) => others.insert(self, name)?.value_address(),
            (None, None) => {
                return Err(self.type_error(format!("unexpected keyword argument '{}'", text(self))));
            }
        };
        if self.mem.item(slot, 0) != Value::NULL {
            return Err(
                self.type_error(format!("function got multiple values for argument '{}'", text(self)))
            );
        }
        self.mem.set_item(slot, 0, argument);
        Ok(())
    }

    fn default_keyword_only(&mut self, code: &Code, callee: Value, registers: u32) -> Res<()> {
        let signature = &code.signature;
        let defaults = signature
            .flags
            .default_keywords
            .then(|| table::map(function::default(self, callee, signature.defaults)));
        for (place, &name) in (0..).zip(&signature.names).skip(signature.positional as usize) {
            if self.mem.item(registers, place) == Value::NULL {
                let Some(default) = defaults.and_then(|defaults| defaults.get_name(self, name)) else {
                    return Err(self.type_error(format!(
                        "function missing required keyword argument '{}'",
                        self.qstr_text(name)
                    )));
                };
                self.mem.set_item(registers, place, default);
            }
        }
        Ok(())
    }

    #[cold]
    fn wrong_argument_count(&mut self, code: &Code, expected: u32, given: usize) -> Raised {
        let callee = if self.has_detailed_errors() {
            format!("{}()", self.qstr_text(code.name))
        } else {
            "function".into()
        };
        self.type_error(format!("{callee} takes {expected} positional arguments but {given} were given"))
    }
}
