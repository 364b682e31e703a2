//! The editor's settings: the object under `ferrule`.

use ferrule_boards::Board;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum CheckOn {
    #[default]
    Type,
    Save,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub board: Option<&'static Board>,
    pub check_on: CheckOn,
    /// Whether a run on a simulated board may use the network.
    pub network: bool,
}

impl Settings {
    /// A value that is wrong gets its default, and a complaint for the user. Other keys are the editor's own.
    pub fn parse(object: &Value) -> (Self, Vec<String>) {
        let mut complaints = Vec::new();
        let mut text = |key: &str| match &object[key] {
            Value::Null => None,
            Value::String(text) => Some(text.as_str()).filter(|text| !text.is_empty()),
            other => {
                complaints.push(format!("the setting `ferrule.{key}` must be a string, not {other}"));
                None
            }
        };
        let (board, check_on) = (text("board"), text("diagnostics"));

        let board = board.map(crate::config::board_named).transpose().unwrap_or_else(|message| {
            complaints.push(format!("the setting `ferrule.board` names an {message}"));
            None
        });
        let check_on = match check_on {
            None | Some("onType") => CheckOn::Type,
            Some("onSave") => CheckOn::Save,
            Some(other) => {
                complaints.push(format!(
                    "the setting `ferrule.diagnostics` must be `onType` or `onSave`, not `{other}`"
                ));
                CheckOn::Type
            }
        };
        let network = &object["network"];
        if !network.is_null() && !network.is_boolean() {
            complaints.push(format!("the setting `ferrule.network` must be true or false, not {network}"));
        }
        (Self { board, check_on, network: network == true }, complaints)
    }
}
