//! `ferrule/bytecode`: what `ferrule dis` would print for an open document.

use lsp_types::Url;
use serde::{Deserialize, Serialize};

use super::state::View;
use crate::dis;
use crate::position::{self, Unit};

pub const METHOD: &str = "ferrule/bytecode";

#[derive(Deserialize)]
pub struct Params {
    pub uri: Url,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer {
    Listed {
        listing: String,
    },
    /// The line counts from 0, as everywhere in the protocol.
    Refused {
        error: String,
        line: usize,
    },
}

pub fn list(view: &View) -> Answer {
    let untitled = format!("untitled.{}", view.language.extension());
    let name = view.path.as_ref().and_then(|path| path.file_name()).unwrap_or(untitled.as_ref());
    let source = String::from(&view.text.rope);
    match dis::list_source(source.as_bytes(), &name.to_string_lossy(), view.language, view.project.board, 0) {
        Ok(listing) => Answer::Listed { listing: listing.to_string() },
        Err((range, error)) => {
            let line = position::locate(&view.text.rope, range.start().into(), Unit::Char).line;
            Answer::Refused { error, line }
        }
    }
}
