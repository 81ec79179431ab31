//! The tools that one agent is offered, and how calls and their results are put to a model.

use planwire_connect::model::{Offer, portable};
use planwire_document::tool::{Agent, Allowed};
use planwire_document::{Document, FreshIds, Tool};
use planwire_language::{default_id, escape_all};
use planwire_value::schema::Schema;
use planwire_value::schema::shape::{enter, shapes_of};
use planwire_value::text::start_of;
use serde_json::{Map, Value, json};

/// OpenAI takes 64 characters, and a number may be added.
const LONGEST_NAME: usize = 58;
const LONGEST_DESCRIPTION: usize = 1000;

pub(super) enum Action<'a> {
    Call(&'a Allowed, &'a Tool),
    HandOff,
    UpdateState,
}

pub(super) struct Toolbox<'a> {
    pub offers: Vec<Offer>,
    actions: Vec<Action<'a>>,
    names: FreshIds,
}

impl<'a> Toolbox<'a> {
    pub fn new(document: &'a Document, agent: &'a Agent, state: &Map<String, Value>) -> Self {
        let mut toolbox = Self { offers: Vec::new(), actions: Vec::new(), names: FreshIds::default() };
        for (allowed, tool) in agent.allowed().filter_map(|allowed| Some((allowed, document.tool(&allowed.name)?))) {
            toolbox.offers.push(offer(document, tool, &allowed.fixed(), &mut toolbox.names));
            toolbox.actions.push(Action::Call(allowed, tool));
        }
        if !agent.handoff().is_empty() {
            let line =
                |name: &String| format!("\n{name}: {}", document.tool(name).map_or("", |tool| tool.description()));
            let targets: String = agent.handoff().iter().map(line).collect();
            let description =
                format!("Pass the conversation to another agent, who then answers in your place.{targets}");
            let properties = json!({"to": {"enum": agent.handoff()}, "reason": {"type": "string"}});
            toolbox.add(Action::HandOff, "handoff", description, json!({"properties": properties, "required": ["to"]}));
        }
        if !state.is_empty() {
            let description = "Set a value of the shared state, which all agents see, in later turns too.".to_owned();
            let properties = json!({"key": {"enum": Vec::from_iter(state.keys())}, "value": {}});
            let schema = json!({"properties": properties, "required": ["key", "value"]});
            toolbox.add(Action::UpdateState, "update_state", description, schema);
        }
        toolbox
    }

    fn add(&mut self, action: Action<'a>, name: &str, description: String, schema: Value) {
        let parameters = portable(Schema::new(&schema, None), &Map::new());
        self.offers.push(Offer { name: free_name(name, &mut self.names), description, parameters });
        self.actions.push(action);
    }

    pub fn find(&self, name: &str) -> Result<&Action<'a>, String> {
        let found = self.offers.iter().zip(&self.actions).find(|(offer, _)| offer.name == name);
        found.map(|(_, action)| action).ok_or_else(|| {
            let names: Vec<&str> = self.offers.iter().map(|offer| offer.name.as_str()).collect();
            let known = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            format!("There is no tool `{}`. The tools are: {known}.", start_of(name, LONGEST_NAME))
        })
    }
}

pub(super) fn offer(document: &Document, tool: &Tool, hidden: &Map<String, Value>, names: &mut FreshIds) -> Offer {
    let mut description = start_of(tool.description(), LONGEST_DESCRIPTION);
    // A model does not see the headers, which may be all that tells of a next page.
    if let Some(arg) = tool.paging().and_then(|paging| paging.arg) {
        description += &format!(" A call gives one page of the list. For the rest, call again with `{arg}`.");
    }
    Offer {
        name: free_name(tool.name(), names),
        description,
        parameters: portable(document.schema(tool.input_schema()), hidden),
    }
}

fn free_name(wanted: &str, names: &mut FreshIds) -> String {
    let name: String = default_id(wanted).chars().take(LONGEST_NAME).collect();
    names.take(&name)
}

/// The checker would refuse an argument that the tool does not declare, and a request would carry it along.
pub(super) fn refuse_strays(document: &Document, tool: &Tool, arguments: &Value) -> Result<(), String> {
    let shapes = shapes_of(&[document.schema(tool.input_schema())]);
    let fields = arguments.as_object().ok_or("The arguments should be a JSON object.")?;
    let stray = fields.keys().find(|name| enter(&shapes, &name.as_str().into()).is_none());
    stray.map_or(Ok(()), |name| Err(format!("`{}` has no argument `{}`.", tool.name(), start_of(name, LONGEST_NAME))))
}

/// What the model wrote as data, in which nothing is a reference and nothing stands for a fixed argument.
pub(super) fn free_arguments(
    document: &Document,
    allowed: &Allowed,
    tool: &Tool,
    written: &Value,
) -> Result<Map<String, Value>, String> {
    refuse_strays(document, tool, written)?;
    let Value::Object(mut arguments) = escape_all(written) else { return Ok(Map::new()) };
    let fixed = allowed.fixed();
    arguments.retain(|name, _| !fixed.contains_key(name));
    // In a query or a form, an object's fields can stand beside the other arguments.
    let may_spread = tool.keys().http.as_ref().is_some_and(|http| {
        tool.has_safe_method()
            || http.method.as_deref() == Some("DELETE")
            || http.parameters.is_some()
            || http.body.is_some()
    });
    let mut inner = arguments.values().filter_map(Value::as_object).flat_map(Map::keys);
    match inner.find(|name| may_spread && fixed.contains_key(*name)) {
        Some(name) => Err(format!("`{name}` is set already. Leave it out.")),
        None => Ok(arguments),
    }
}

pub(super) fn result_message(call: &Value, content: &str) -> Value {
    json!({"role": "tool", "tool_call_id": call["id"], "name": call["name"], "content": content})
}
