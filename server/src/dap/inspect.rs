//! The requests that look at a stopped program, or change it.

use ferrule_boards::Board;
use ferrule_vm::debug::{FrameId, Node, Page, Run, ScopeKind, StackId, Variable};
use serde_json::{Value, json};

use super::board::{self, Row};
use super::messages::{self, Answer, Request};
use super::sources::Sources;

/// The most variables in one response. A last row leads to the rest.
const MAX_PAGE: usize = 10_000;
const STALE: &str = "there is no such frame or variable: the program has moved since";

#[derive(Clone)]
enum Referent {
    Frame(Option<FrameId>),
    Node(Node),
    Rest(Node, Page),
    Board,
    Rows(Vec<Row>),
}

/// What the editor has been given numbers for. No number is used twice.
#[derive(Default)]
pub struct Inspector {
    forgotten: usize,
    referents: Vec<Referent>,
}

pub fn thread_id(stack: StackId) -> u32 {
    let (StackId::Thread(id) | StackId::Task(id)) = stack;
    id
}

/// With no id, it is `stopped`.
pub fn stack_of(run: &Run<'_>, id: Option<i64>, stopped: StackId) -> Result<StackId, String> {
    let Some(id) = id.filter(|&id| id != i64::from(thread_id(stopped))) else { return Ok(stopped) };
    let mut stacks = run.stacks().into_iter().map(|stack| stack.id);
    stacks.find(|&stack| i64::from(thread_id(stack)) == id).ok_or(format!("there is no thread {id}"))
}

impl Inspector {
    pub fn forget(&mut self) {
        self.forgotten += self.referents.drain(..).count();
    }

    fn number(&mut self, referent: Referent) -> usize {
        self.referents.push(referent);
        self.forgotten + self.referents.len()
    }

    fn find(&self, number: i64) -> Result<Referent, String> {
        let place = usize::try_from(number).ok().and_then(|number| number.checked_sub(self.forgotten + 1));
        place.and_then(|place| self.referents.get(place)).cloned().ok_or(STALE.into())
    }

    fn frame(&self, number: Option<i64>) -> Result<Option<FrameId>, String> {
        match number.map(|number| self.find(number)).transpose()? {
            Some(Referent::Frame(frame)) => Ok(frame),
            Some(_) => Err(STALE.into()),
            None => Ok(None),
        }
    }

    /// The requests differ in what they call the value's text.
    fn describe(&mut self, variable: Variable, text_name: &str) -> Value {
        let Variable { value, type_name, node, named, numbered, .. } = variable;
        json!({
            text_name: value,
            "type": type_name,
            "namedVariables": node.as_ref().map(|_| named),
            "indexedVariables": (numbered > 0).then_some(numbered),
            "variablesReference": node.map_or(0, |node| self.number(Referent::Node(node))),
        })
    }

    pub fn stack_trace(
        &mut self,
        run: &Run<'_>,
        request: &Request,
        stopped: StackId,
        sources: &Sources,
    ) -> Answer {
        let messages::OnThread { thread_id, start_frame, levels } = request.arguments()?;
        let frames = run.frames(stack_of(run, thread_id, stopped)?);
        let (total, most) = (frames.len(), levels.filter(|&levels| levels > 0).unwrap_or(usize::MAX));
        let shown = frames.into_iter().skip(start_frame.unwrap_or(0)).take(most).map(|frame| {
            json!({
                "id": self.number(Referent::Frame(frame.id)),
                "name": frame.name,
                "source": frame.file.as_ref().map(|file| sources.describe(file)),
                "line": sources.editors_line(frame.line),
                "column": frame.file.as_ref().map_or(0, |_| sources.first_column()),
                "presentationHint": frame.is_label.then_some("label"),
            })
        });
        Ok(json!({ "stackFrames": Vec::from_iter(shown), "totalFrames": total }))
    }

    pub fn scopes(&mut self, run: &Run<'_>, request: &Request) -> Answer {
        let messages::Scopes { frame_id } = request.arguments()?;
        let scopes = run.scopes(self.frame(Some(frame_id))?).into_iter().map(|scope| {
            let name = match scope.kind {
                ScopeKind::Locals => "Locals",
                ScopeKind::Closure => "Closure",
                ScopeKind::Globals => "Globals",
            };
            (name, (scope.kind == ScopeKind::Locals).then_some("locals"), Referent::Node(scope.node))
        });
        let scopes = scopes.chain([("Board", None, Referent::Board)]).map(|(name, hint, referent)| {
            let number = self.number(referent);
            json!({ "name": name, "presentationHint": hint, "variablesReference": number, "expensive": false })
        });
        Ok(json!({ "scopes": Vec::from_iter(scopes) }))
    }

    pub fn variables(&mut self, run: &mut Run<'_>, request: &Request, board: &Board) -> Answer {
        let messages::Variables { variables_reference, filter, start, count } = request.arguments()?;
        let (start, count) = (start.unwrap_or(0), count.filter(|&count| count > 0).unwrap_or(usize::MAX));
        let page = Page {
            named: filter.as_deref() != Some("indexed"),
            numbered: filter.as_deref() != Some("named"),
            range: start..start.saturating_add(count),
        };
        let variables = match self.find(variables_reference)? {
            Referent::Frame(_) => return Err(STALE.into()),
            Referent::Node(node) => self.page_of(run, node, page)?,
            Referent::Rest(node, page) => self.page_of(run, node, page)?,
            Referent::Board => self.rows(board::rows(&run.board(), board), page),
            Referent::Rows(rows) => self.rows(rows, page),
        };
        Ok(json!({ "variables": variables }))
    }

    fn rows(&mut self, rows: Vec<Row>, page: Page) -> Vec<Value> {
        let shown = rows.into_iter().filter(|_| page.named).take(page.range.end).skip(page.range.start);
        let describe = |Row { name, value, rows }| {
            json!({
                "name": name,
                "value": value,
                "presentationHint": { "attributes": ["readOnly"] },
                "variablesReference": if rows.is_empty() { 0 } else { self.number(Referent::Rows(rows)) },
            })
        };
        shown.map(describe).collect()
    }

    fn page_of(&mut self, run: &mut Run<'_>, node: Node, page: Page) -> Result<Vec<Value>, String> {
        let rest = page.range.start.saturating_add(MAX_PAGE)..page.range.end;
        let range = page.range.start..page.range.end.min(rest.start.saturating_add(1));
        let variables = run.variables(&node, &Page { range, ..page })?;
        let has_more = variables.len() > MAX_PAGE;
        let mut shown = Vec::from_iter(variables.into_iter().take(MAX_PAGE).map(|variable| {
            let (name, path) = (json!(variable.name), json!(variable.path));
            let mut shown = self.describe(variable, "value");
            (shown["name"], shown["evaluateName"]) = (name, path);
            shown
        }));
        if has_more {
            let number = self.number(Referent::Rest(node, Page { range: rest, ..page }));
            shown.push(json!({ "name": "more", "value": "…", "variablesReference": number }));
        }
        Ok(shown)
    }

    pub fn set_variable(&mut self, run: &mut Run<'_>, request: &Request) -> Answer {
        let messages::SetVariable { variables_reference, name, value } = request.arguments()?;
        match self.find(variables_reference)? {
            Referent::Node(node) | Referent::Rest(node, _) => {
                Ok(self.describe(run.assign(&node, &name, &value)?, "value"))
            }
            _ => Err("the board is changed by a statement in the debug console".into()),
        }
    }

    pub fn set_expression(&mut self, run: &mut Run<'_>, request: &Request) -> Answer {
        let messages::Evaluate { expression, frame_id, value, .. } = request.arguments()?;
        let (frame, value) = (self.frame(frame_id)?, value.ok_or("`setExpression` needs a `value`")?);
        run.execute(frame, &format!("{expression} = {value}"))?;
        Ok(self.describe(run.evaluate(frame, &expression)?, "value"))
    }

    pub fn evaluate(&mut self, run: &mut Run<'_>, arguments: &messages::Evaluate) -> Answer {
        let frame = self.frame(arguments.frame_id)?;
        let result = match arguments.context.as_deref() {
            Some("repl") => run.execute(frame, &arguments.expression)?,
            _ => Some(run.evaluate(frame, &arguments.expression)?),
        };
        Ok(result.map_or_else(no_result, |variable| self.describe(variable, "result")))
    }
}

pub fn no_result() -> Value {
    json!({ "result": "", "variablesReference": 0 })
}
