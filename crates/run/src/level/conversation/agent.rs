//! An agent's loop: the model is asked and its calls are made, until it answers or hands off to another.

use std::sync::LazyLock;

use indexmap::IndexMap;
use planwire_connect::model::{Talk, Tuning, portable};
use planwire_document::tool::{Agent, Allowed};
use planwire_document::{Document, Step, Tool};
use planwire_value::{limits::MAX_BYTES, text::as_text};
use serde_json::{Map, Value, json};

use super::toolbox::{Action, Toolbox, free_arguments, result_message};
use super::turn::in_words;
use super::wording::{briefing, opening, shortened, with_changes};
use super::{Conversation, Stop};
use crate::fit::{Misfit, fit_args, with_defaults};
use crate::resolve::{Resolver, Unresolved};
use crate::value_size::bytes_of;
use crate::{CallId, Change, Failure, Note, Ruling, RunEvent, RunState, StepState, memory};

/// How often in a row a model may repeat itself, or make only calls that cannot be made.
const MOST_IN_A_ROW: usize = 3;

/// What passes from one agent to the next.
struct Shared<'t> {
    /// The one that the step calls, whose output schema and hop limit count.
    first: &'t Tool,
    input: Value,
    messages: Vec<Value>,
    state: Map<String, Value>,
    /// The tools whose last call did not work, each with that call's id, and what became of it in words.
    failed: IndexMap<String, (String, &'static str)>,
}

enum Ending<'t> {
    Answered(Value),
    HandedTo(&'t Tool),
}

/// What a call comes to, in words for the model.
enum Told {
    Result(String),
    /// The call was never made.
    Refused(String),
}

impl Conversation<'_, '_> {
    pub(super) async fn act(&self, first: &Tool, input: Value) -> Result<Value, Stop> {
        let (team, recalled) = (self.document.team_of(first), self.recall().await?);
        let mut state: Map<String, Value> = Map::new();
        for (key, initial) in team.iter().filter_map(|tool| tool.agent()?.state.clone()).flatten() {
            state.entry(&key).or_insert_with(|| recalled["state"].get(&key).cloned().unwrap_or(initial));
        }
        let input = self.document.outline_of(first).map_or(Value::Null, |outline| with_defaults(&outline, input));
        let mut messages = recalled["messages"].as_array().cloned().unwrap_or_default();
        messages.push(json!({"role": "user", "content": opening(&input)}));
        let mut shared = Shared { first, input, messages, state, failed: IndexMap::new() };
        let mut route = vec![team.iter().copied().find(|tool| recalled["agent"] == tool.name()).unwrap_or(first)];
        let limit = agent_of(first).max_handoffs();
        while let Some(&tool) = route.last().filter(|_| route.len() as u64 - 1 <= limit) {
            match self.work(tool, &mut shared).await? {
                Ending::HandedTo(next) => route.push(next),
                Ending::Answered(output) => {
                    let Shared { messages, state, failed, .. } = shared;
                    // Its words may claim what did not happen.
                    for (name, (step, fate)) in failed {
                        let message = format!("`{}` answered, although its last call of `{name}` {fate}.", tool.name());
                        self.report(RunEvent::Warning { step, message });
                    }
                    self.remember(json!({"messages": messages, "agent": tool.name(), "state": state})).await?;
                    return Ok(output);
                }
            }
        }
        let route: Vec<&str> = route.iter().map(|tool| tool.name()).collect();
        Err(format!(
            "The agents went past the limit of {limit} handoffs without an answer: {}. Make their instructions \
             clearer, or raise `max_handoffs`.",
            route.join(" → ")
        )
        .into())
    }

    async fn work<'t>(&'t self, tool: &Tool, shared: &mut Shared<'_>) -> Result<Ending<'t>, Stop> {
        let (name, agent, first) = (tool.name(), agent_of(tool), agent_of(shared.first));
        let tokens = agent.memory_tokens().or(first.memory_tokens()).unwrap_or(memory::DEFAULT_TOKENS);
        let toolbox = Toolbox::new(&self.document, agent, &shared.state);
        let wish = shared.first.output_schema().map(|schema| portable(self.document.schema(Some(schema)), &Map::new()));
        let (mut last_round, mut repeats, mut refusals) = (Vec::new(), 0, 0);
        for _ in 0..agent.max_iterations() {
            memory::trim(&mut shared.messages, tokens);
            let mut messages = Vec::from_iter(briefing(agent, first, &shared.state));
            messages.extend(shared.messages.iter().cloned());
            let (tools, schema, tuning) = (&toolbox.offers[..], wish.as_ref(), Tuning::of_agent(agent));
            let talk = Talk { messages: &messages, tools, must_call: false, schema, tuning };
            let said = self.turn(Some(name), talk, &|_| Ok(())).await?;
            let Some(calls) = said["tool_calls"].as_array().filter(|calls| !calls.is_empty()) else {
                return self.answer(name, talk, &said, shared).await.map(Ending::Answered);
            };
            let mut message = in_words(&said);
            message["tool_calls"] = calls.clone().into();
            shared.messages.push(message);
            let (mut next, mut round, mut refused) = (None, Vec::new(), Vec::new());
            for call in calls {
                let content = match self.obey(call, tool, agent, &toolbox, shared, &mut next).await? {
                    Told::Result(result) => shortened(result, tokens),
                    Told::Refused(reason) => {
                        refused.push(reason.clone());
                        format!("Error: {reason}")
                    }
                };
                shared.messages.push(result_message(call, &content));
                round.push((call["name"].clone(), call["arguments"].clone(), content));
            }
            if let Some(next) = next {
                return Ok(Ending::HandedTo(next));
            }
            refusals = if refused.len() == calls.len() { refusals + 1 } else { 0 };
            repeats = if round == last_round { repeats + 1 } else { 1 };
            if let (Some(reason), MOST_IN_A_ROW) = (refused.last(), refusals) {
                return Err(
                    format!("`{name}` made {refusals} calls in a row that cannot be made. The last: {reason}").into()
                );
            }
            if repeats == MOST_IN_A_ROW {
                let looped = as_text(&calls[0]["name"]);
                return Err(format!(
                    "`{name}` is going in circles: it called `{looped}` {repeats} times in a row with the same \
                     arguments and the same result. Make its instructions clearer, or use a stronger model."
                )
                .into());
            }
            last_round = round;
        }
        let limit = agent.max_iterations();
        Err(format!("`{name}` had no answer after {limit} iterations. Raise `max_iterations`, or give it less to do.")
            .into())
    }

    /// An answer that does not fit the schema is asked for again, with no tools in the way of the constraint.
    async fn answer(&self, name: &str, talk: Talk<'_>, said: &Value, shared: &mut Shared<'_>) -> Result<Value, Stop> {
        shared.messages.push(in_words(said));
        let Some(schema) = shared.first.output_schema() else {
            return Ok(json!({"text": said["text"], "agent": name, "state": shared.state}));
        };
        let fault = match self.structured(said, schema) {
            Ok(output) => return Ok(output),
            Err(fault) => fault,
        };
        let request = format!("That answer does not fit the schema. {fault} Give it again, as one JSON object.");
        let messages = [talk.messages, &[in_words(said), json!({"role": "user", "content": request})]].concat();
        let judge = |said: &Value| self.structured(said, schema).map(drop);
        let said = self.turn(Some(name), Talk { messages: &messages, tools: &[], ..talk }, &judge).await?;
        Ok(self.structured(&said, schema)?)
    }

    async fn obey<'t>(
        &'t self,
        call: &Value,
        tool: &Tool,
        agent: &Agent,
        toolbox: &Toolbox<'_>,
        shared: &mut Shared<'_>,
        next: &mut Option<&'t Tool>,
    ) -> Result<Told, Stop> {
        let (name, arguments) = (as_text(&call["name"]), &call["arguments"]);
        let action = toolbox.find(&name);
        let id = self.next_id(if action.is_ok() { &name } else { "unknown_tool" });
        let done = match action {
            Ok(Action::Call(allowed, callee)) => match free_arguments(&self.document, allowed, callee, arguments) {
                Ok(free) => {
                    let step = self.document.step_for(allowed, &id, free);
                    return self.use_tool(tool, allowed, (arguments, step), shared).await;
                }
                Err(reason) => {
                    shared.failed.insert(allowed.name.clone(), (id.clone(), "failed"));
                    Err(reason)
                }
            },
            Ok(Action::HandOff) if next.is_some() => Err("The conversation has been passed on already.".to_owned()),
            Ok(Action::HandOff) if self.place.waiting.iter().any(|caller| arguments["to"] == *caller) => Err(format!(
                "{} has called you as a tool, and waits for your answer. Give it.",
                as_text(&arguments["to"])
            )),
            Ok(Action::HandOff) => {
                let target = agent.handoff().iter().find(|target| arguments["to"] == **target);
                *next = target.and_then(|target| self.document.declared_tool(target)).map(AsRef::as_ref);
                let done = |next: &Tool| format!("The conversation is now with {}.", next.name());
                next.map(done).ok_or_else(|| format!("`to` should be one of: {}.", agent.handoff().join(", ")))
            }
            Ok(Action::UpdateState) => update(&mut shared.state, arguments),
            Err(reason) => Err(reason),
        };
        let state = done.as_ref().map_or_else(
            |reason| StepState::Failed(Failure::new(reason)),
            |_| StepState::Done(arguments.clone().into()),
        );
        self.end(&id, state);
        Ok(done.map_or_else(Told::Refused, Told::Result))
    }

    /// Whether the call failed before it was sent. This is worked out again, since a journal keeps only a failure's words.
    fn misfit_in(&self, lone: &Document, state: &RunState) -> Option<Misfit> {
        let step = lone.steps().first()?;
        fit_args(lone, step, Resolver::new(lone, state, step).args().ok()?).err()
    }

    fn note_fixed(&self, id: &str, changes: &[Change]) {
        if !changes.is_empty() {
            let call = self.place.in_run(&CallId { step: id.to_owned(), item: None });
            self.commons.supervisor.noted(&call, Note::Fixed(changes.to_vec()));
        }
    }

    /// `proposed` is the arguments as the model wrote them, and `step` what is made of them.
    async fn use_tool(
        &self,
        agent: &Tool,
        allowed: &Allowed,
        (proposed, step): (&Value, Value),
        shared: &mut Shared<'_>,
    ) -> Result<Told, Stop> {
        let (id, name) = (as_text(&step["id"]), allowed.name.clone());
        let lone = self.document.beside(&[("input_schema", agent.input_schema()), ("steps", Some(&json!([step])))]);
        let Some(lone) = lone else { return Ok(Told::Refused("The arguments are nested too deeply.".to_owned())) };
        let state = RunState::new(&lone, with_defaults(&lone, shared.input.clone()));
        let fixed = fixed_changes(allowed, proposed, &lone, &state)?;
        self.note_fixed(&id, &fixed);
        let (result, ruling) = self.call(agent.name(), &id, lone.clone(), state.input.clone()).await?;
        match result {
            Ok(_) => shared.failed.shift_remove(&name),
            Err(_) if ruling == Some(Ruling::Rejected) => shared.failed.insert(name, (id, "was rejected")),
            Err(_) => shared.failed.insert(name, (id, "failed")),
        };
        let edits = if let Some(Ruling::Edited(edits)) = ruling { edits } else { Vec::new() };
        let told = |result: String| Told::Result(with_changes(&result, &fixed, &edits));
        Ok(match result {
            Ok(Some(output)) => told(as_text(&output.value)),
            Ok(None) => Told::Result("This is a dry run, so the call was not made. Go on as if it had worked.".into()),
            Err(failure) => match self.misfit_in(&lone, &state) {
                Some(Misfit::Arguments(fault)) => Told::Refused(fault),
                _ => told(format!("Error: {}", failure.message)),
            },
        })
    }
}

/// What the fixed arguments add to those that the model `proposed`, or replace.
fn fixed_changes(
    allowed: &Allowed,
    proposed: &Value,
    lone: &Document,
    state: &RunState,
) -> Result<Vec<Change>, String> {
    // With no tool to say that one is optional, a fixed argument that has no value is not just left out.
    let fixed = Step::new(Map::from_iter([("args".to_owned(), allowed.fixed().into())]));
    let mut changes = match Resolver::new(lone, state, &fixed).args() {
        Err(Unresolved::Missing(gap)) => {
            return Err(format!("A fixed argument of `{}` is missing. {gap}", allowed.name));
        }
        values => Change::between(proposed, &values.unwrap_or_default()),
    };
    changes.retain(|change| change.sent.is_some());
    Ok(changes)
}

/// Only an agent is ever asked for.
fn agent_of(tool: &Tool) -> &Agent {
    static NONE: LazyLock<Agent> = LazyLock::new(Agent::default);
    tool.agent().map_or(&NONE, |agent| agent)
}

fn update(state: &mut Map<String, Value>, arguments: &Value) -> Result<String, String> {
    let Some(key) = arguments["key"].as_str().filter(|key| state.contains_key(*key)) else {
        return Err(format!(
            "`key` should be one of: {}.",
            Vec::from_iter(state.keys().map(String::as_str)).join(", ")
        ));
    };
    let value = arguments.get("value").ok_or("`value` is missing.")?;
    let others = state.iter().filter(|(other, _)| *other != key).map(|(_, value)| value);
    if others.chain([value]).map(bytes_of).sum::<usize>() > MAX_BYTES {
        return Err("The state would be over the limit of 32 MB.".to_owned());
    }
    state.insert(key.to_owned(), value.clone());
    Ok("The state is updated.".to_owned())
}
