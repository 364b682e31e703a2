//! Code lenses: "Run" on the first line, and each function's size.

use lsp_types::{CodeLens, Command};

use super::{Answer, Context};
use crate::lsp::{api_files, run};

pub fn lenses(cx: &Context) -> Answer<Vec<CodeLens>> {
    if cx.view.uri.path().ends_with(".pyi") || cx.view.path.as_deref().and_then(api_files::board_of).is_some()
    {
        return Ok(None);
    }
    let sizes = cx.snapshot.function_sizes(cx.view.module)?.into_iter().map(|function| {
        // A lens that came and went with each half-typed line would make the text jump.
        let title = match function.bytes {
            Some(bytes) => format!("{bytes} bytes of bytecode"),
            None => "size unknown until the file compiles".to_owned(),
        };
        let command = Command { title, command: String::new(), arguments: None };
        CodeLens { range: cx.view.text.range(function.name_range), command: Some(command), data: None }
    });
    Ok(Some([run::lens(cx.view.uri.clone())].into_iter().chain(sizes).collect()))
}
