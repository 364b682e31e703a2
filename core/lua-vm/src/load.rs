//! Turns source or a precompiled chunk into a function, and a function back into a chunk.

use ferrule_lua::Proto;
use ferrule_lua::chunk::{self, ReadError};
use ferrule_machine::{Errno, MAX_FILE_BYTES};

use crate::heap::Code;
use crate::value::Value;
use crate::vm::Vm;

pub(crate) enum LoadError {
    Source(ferrule_lua::Error),
    Chunk(ReadError),
    TooLarge,
}

impl LoadError {
    pub(crate) fn message(&self, chunk_name: &[u8]) -> Vec<u8> {
        let name = match chunk_name {
            [b'@' | b'=', name @ ..] => name,
            name if chunk::is_precompiled(name) => b"binary string",
            name => name,
        };
        match self {
            Self::Source(error) => error.message(chunk_name),
            Self::Chunk(error) => [name, format!(": {error}").as_bytes()].concat(),
            Self::TooLarge => format!("chunk is larger than {} MiB", MAX_FILE_BYTES >> 20).into_bytes(),
        }
    }
}

impl Vm {
    pub(crate) fn load(&mut self, bytes: &[u8], chunk_name: &[u8]) -> Result<Value, LoadError> {
        let proto = match bytes {
            _ if bytes.len() > MAX_FILE_BYTES => return Err(LoadError::TooLarge),
            _ if chunk::is_precompiled(bytes) => chunk::read(bytes).map_err(LoadError::Chunk)?,
            _ => ferrule_lua::compile(bytes, chunk_name).map_err(LoadError::Source)?,
        };
        self.budget -= (bytes.len() / 4) as i32;
        let code = self.translate(proto, None);
        Ok(self.heap.closure(code, self.thread.globals.get(), |heap, _| heap.upvalue()).into())
    }

    /// Without a path it reads the standard input. The error is Lua's message.
    pub(crate) fn load_file(&mut self, path: Option<&str>) -> crate::vm::Res<Result<Value, Vec<u8>>> {
        let (name, bytes) = match path {
            None => ("=stdin".into(), crate::library::io::read_standard_input(self)?),
            Some(path) => match self.with_files(|files| files.read_whole(path)) {
                Ok(bytes) => (format!("@{path}"), bytes),
                Err(errno) => {
                    let action = if errno == Errno::IS_A_FOLDER { "read" } else { "open" };
                    return Ok(Err(format!(
                        "cannot {action} {path}: {}",
                        crate::library::io::describe(errno)
                    )
                    .into()));
                }
            },
        };
        let loaded = self.load(ferrule_lua::skip_shebang(&bytes), name.as_bytes());
        Ok(loaded.map_err(|error| error.message(name.as_bytes())))
    }
}

impl Code {
    pub(crate) fn dump(&self) -> Vec<u8> {
        chunk::write(&self.whole_proto())
    }

    fn whole_proto(&self) -> Proto {
        Proto {
            protos: self.children.iter().map(|child| child.whole_proto()).collect(),
            ..(*self.proto).clone()
        }
    }
}
