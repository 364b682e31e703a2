//! The pass over the functions that the board makes into machine code.

use std::sync::Arc;

use ferrule_syntax::DeviceError;

use crate::CodeKind;
use crate::asm::{self, MachineCode};
use crate::scope::ScopeId;
use crate::unit::Unit;
use crate::viper::{self, NativeTypes, Types};

/// What the pass has learned, in the order of the scopes.
#[derive(Default)]
pub(crate) struct Native {
    pub(crate) types: Vec<(ScopeId, Arc<Types>)>,
    pub(crate) machine_code: Vec<(ScopeId, Arc<MachineCode>)>,
}

impl Unit<'_> {
    pub(crate) fn native_pass(&mut self) -> Native {
        let (mut native, mut errors, mut carried) = (Native::default(), Vec::new(), NativeTypes::default());
        for id in (0..self.scopes.next_id().0).map(ScopeId) {
            let scope = &self.scopes[id];
            match scope.code {
                CodeKind::Bytecode => {}
                _ if !scope.compiled || self.tree.is_broken(scope.range) => {}
                CodeKind::Assembler => {
                    let (code, found) = asm::assemble(self, id);
                    native.machine_code.extend(code.map(|code| (id, Arc::new(code))));
                    errors.extend(found);
                }
                kind => {
                    let (types, found) = viper::check(self, id, &mut carried);
                    native.types.extend((kind == CodeKind::Viper).then(|| (id, Arc::new(types))));
                    errors.extend(found);
                }
            }
        }
        // The board passes over what it compiles wrongly, and stops at the first error that it knows.
        errors.sort_by_key(|error| error.device.is_none());
        for error in errors {
            match error.device {
                Some(device) => self.errors.add_unplaced(error.range, error.message, device),
                None => self.errors.add(error.range, error.message, None),
            }
        }
        native
    }

    /// Gives an error its function and its line. For a line of 0 that is the function's own.
    pub(crate) fn place(&self, device: &mut DeviceError, id: ScopeId, line: u32) {
        let scope = &self.scopes[id];
        device.line = if line == 0 { scope.line } else { line };
        device.function = Some(self.tree.text(scope.name).to_owned());
    }
}
