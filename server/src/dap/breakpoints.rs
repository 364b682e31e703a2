//! The editor's breakpoints. They are placed from the file's text, so a file need not have been imported.

use std::path::{Path, PathBuf};

use ferrule_boards::{BOARDS, Board};
use ferrule_vm::debug::{self, Breakpoint, Breakpoints, Location, Reason};
use serde_json::{Value, json};

use super::messages::{self, Answer, Request};
use super::sources::{Sources, to_path};
use crate::{config, source};

pub const RAISED: &str = "raised";
pub const UNCAUGHT: &str = "uncaught";

#[derive(Default)]
pub struct Registry {
    pub all: Breakpoints,
    /// Once it is known. Until then each file's project says.
    pub board: Option<&'static Board>,
    last_id: u32,
}

impl Registry {
    /// The file, and the lines in it that have code.
    fn lines_of(
        &self,
        source: &messages::Source,
        sources: &Sources,
    ) -> (Option<PathBuf>, Result<Vec<u32>, String>) {
        let path = to_path(source.path.as_deref().unwrap_or_default());
        let file = sources.identify(&path);
        let lines = file
            .as_deref()
            .ok_or_else(|| "there is no such file".to_owned())
            .and_then(|file| self.read(file));
        (file, lines)
    }

    fn read(&self, file: &Path) -> Result<Vec<u32>, String> {
        if file.extension().is_some_and(|extension| extension == "lua") {
            return Err("the debugger is for MicroPython".into());
        }
        let text = source::read(file).map_err(|error| format!("{error:#}"))?;
        let board = config::project_of(file, self.board).map_or(self.board(), |project| project.board);
        debug::breakable_lines(&text, board)
            .map_err(|error| format!("the file does not compile: {}", error.message))
    }

    fn board(&self) -> &'static Board {
        self.board.unwrap_or(BOARDS[0])
    }

    /// Puts the wanted ones in place of those that `is_replaced`.
    fn replace(
        &mut self,
        is_replaced: impl Fn(&Location) -> bool,
        wanted: Vec<messages::Breakpoint>,
        locate: impl Fn(&messages::Breakpoint) -> Result<Location, String>,
        sources: &Sources,
    ) -> Value {
        let mut old = Vec::from_iter(self.all.list.extract_if(.., |it| is_replaced(&it.location)));
        let mut answers = Vec::new();
        for wanted in wanted {
            self.last_id += 1;
            let mut breakpoint = match locate(&wanted).and_then(|location| self.check(location, &wanted)) {
                Ok(breakpoint) => breakpoint,
                Err(why) => {
                    let line = wanted.line;
                    answers.push(json!({
                        "id": self.last_id, "verified": false, "reason": "failed", "message": why, "line": line,
                    }));
                    continue;
                }
            };
            // The editor sends a file's all again when one changes, and the others keep their counts.
            let same = old.iter().position(|it| *it == Breakpoint { id: it.id, ..breakpoint.clone() });
            breakpoint = same.map_or(breakpoint, |place| old.swap_remove(place));
            let mut answer = json!({ "id": breakpoint.id, "verified": true });
            if let Location::Line(file, line) = &breakpoint.location {
                (answer["source"], answer["line"]) =
                    (sources.describe(file), json!(sources.editors_line(*line)));
            }
            answers.push(answer);
            self.all.list.push(breakpoint);
        }
        json!({ "breakpoints": answers })
    }

    fn check(&self, location: Location, wanted: &messages::Breakpoint) -> Result<Breakpoint, String> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let condition = given(&wanted.condition);
        condition.iter().try_for_each(|condition| debug::check_condition(condition, self.board()))?;
        let hits = given(&wanted.hit_condition).map(|rule| rule.parse()).transpose()?;
        Ok(Breakpoint { id: self.last_id, location, condition, hits, message: given(&wanted.log_message) })
    }

    pub fn set_lines(&mut self, request: &Request, sources: &Sources) -> Answer {
        let messages::SetBreakpoints { source, breakpoints, lines } = request.arguments()?;
        let plain = |line| messages::Breakpoint { line: Some(line), ..Default::default() };
        let wanted = breakpoints.unwrap_or_else(|| lines.into_iter().flatten().map(plain).collect());
        let (file, lines) = self.lines_of(&source, sources);
        let locate = |wanted: &messages::Breakpoint| {
            let (lines, line) = (lines.as_ref()?, sources.own_line(wanted.line.ok_or("it has no `line`")?));
            let next = lines.get(lines.partition_point(|&known| known < line));
            let (file, &line) = file.clone().zip(next).ok_or("there is no code on this line or after it")?;
            Ok(Location::Line(file, line))
        };
        let is_in_file = |it: &Location| matches!(it, Location::Line(own, _) if Some(own) == file.as_ref());
        Ok(self.replace(is_in_file, wanted, locate, sources))
    }

    pub fn set_functions(&mut self, request: &Request, sources: &Sources) -> Answer {
        let messages::SetFunctionBreakpoints { breakpoints } = request.arguments()?;
        let locate = |wanted: &messages::Breakpoint| {
            let name = wanted.name.as_deref().map(str::trim).filter(|name| !name.is_empty());
            Ok(Location::Function(name.ok_or("it has no `name`")?.to_owned()))
        };
        Ok(self.replace(|it| matches!(it, Location::Function(_)), breakpoints, locate, sources))
    }

    pub fn set_exceptions(&mut self, request: &Request) -> Answer {
        let messages::SetExceptionBreakpoints { filters, filter_options } = request.arguments()?;
        let with_options = filter_options.into_iter().flatten().map(|option| option.filter_id);
        let filters = Vec::from_iter(filters.into_iter().flatten().chain(with_options));
        [self.all.raised, self.all.uncaught] = [RAISED, UNCAUGHT].map(|id| filters.iter().any(|it| it == id));
        let answers = filters.iter().map(|id| json!({ "verified": id == RAISED || id == UNCAUGHT }));
        Ok(json!({ "breakpoints": Vec::from_iter(answers) }))
    }

    pub fn are_functions(&self, reason: &Reason) -> bool {
        let Reason::Breakpoints(ids) = reason else { return false };
        let mut hit = self.all.list.iter().filter(|it| ids.contains(&it.id));
        hit.all(|it| matches!(it.location, Location::Function(_)))
    }

    pub fn locations(&self, request: &Request, sources: &Sources) -> Answer {
        let messages::BreakpointLocations { source, line, end_line } = request.arguments()?;
        let wanted = sources.own_line(line)..=sources.own_line(end_line.unwrap_or(line));
        let lines = self.lines_of(&source, sources).1.unwrap_or_default().into_iter();
        let places = lines
            .filter(|line| wanted.contains(line))
            .map(|line| json!({ "line": sources.editors_line(line) }));
        Ok(json!({ "breakpoints": Vec::from_iter(places) }))
    }
}
