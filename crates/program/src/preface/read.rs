//! Takes the declarations out of a text, with their comments, and leaves the lines that become steps.

use planwire_document::calls::Fault;
use planwire_document::trigger::{Kind as TriggerKind, place};
use planwire_document::wording::{Wording, Wordings};
use planwire_document::{Document, INPUT_ID};
use planwire_python_syntax::names::identifier_for;
use planwire_python_syntax::tree::{Expr, Kind, Name, Span, Statement};
use serde_json::{Map, Value};

use super::{Declaration, Preface, fields};
use crate::callees::{Callees, INPUT, ToolCall};
use crate::literal::{entries, items, literal};
use crate::source::Source;

const TYPES: &str = "A field's type is `str`, `int`, `float`, `bool`, `bytes` for a file, `object` for anything, a list as \
    `[str]`, fields as `{\"city\": str}`, or choices as `[\"small\", \"large\"]`. A `?` after its name makes it optional.";

#[derive(Default)]
pub(crate) struct Taken {
    pub preface: Preface,
    /// The line of each trigger.
    pub lines: Vec<usize>,
    pub wordings: Wordings,
}

type Read<T> = Result<T, (usize, String)>;

pub(crate) fn take(source: Source, document: &Document) -> Result<(Taken, Source), Vec<Fault>> {
    let callees = Callees::new(document, &source.program.body);
    let (mut taken, mut faults, mut removals, mut last_end) = (Taken::default(), Vec::new(), Vec::new(), 0);
    for line in &source.program.body {
        let earlier = std::mem::replace(&mut last_end, line.span.end);
        let Statement::Expression(expr) = &line.statement else { continue };
        let Some(declared) = declare(&mut taken.preface, expr, &callees) else { continue };
        let (wording, span) = comments(&source, earlier, &line.span);
        let rest_of_row = source.text[span.end..].split('\n').next().unwrap_or_default();
        match declared {
            Err((at, message)) => faults.push(source.fault(at, message)),
            Ok(_) if !source.before(line.span.start).is_empty() || !rest_of_row.trim().is_empty() => {
                faults.push(source.fault(line.span.start, "Give this a line of its own."));
            }
            Ok(Declaration::NoTriggers) => removals.push((line.span.clone(), String::new())),
            Ok(declaration) => {
                let is_trigger = declaration != Declaration::InputFields;
                let key = if is_trigger { place::key(taken.lines.len()) } else { INPUT_ID.to_owned() };
                taken.lines.extend(is_trigger.then(|| source.line(line.span.start)));
                taken.wordings.extend((wording != Wording::default()).then_some((key, wording)));
                removals.push((span, String::new()));
            }
        }
    }
    // Beside a trigger the fields are always written. Without one, this is what brings their line back.
    if taken.preface.fields.is_some() && taken.lines.is_empty() {
        taken.wordings.entry(INPUT_ID.to_owned()).or_default().name = Some(INPUT.to_owned());
    }
    match (faults.is_empty(), removals.is_empty()) {
        (false, _) => Err(faults),
        (true, true) => Ok((taken, source)),
        (true, false) => Ok((taken, source.changed(removals)?)),
    }
}

/// The comments of a line since the end of the `earlier` one, and all that it takes up with them.
fn comments(source: &Source, earlier: usize, line: &Span) -> (Wording, Span) {
    let (all, text) = (source.program.comments.iter(), |comment: &Span| source.of(comment).trim_end().to_owned());
    let is_above = |comment: &&Span| {
        (earlier..line.end).contains(&comment.start)
            && (earlier == 0 || source.row(comment.start) > source.row(earlier))
    };
    let above = Vec::from_iter(all.clone().filter(is_above));
    let beside =
        all.clone().find(|comment| comment.start >= line.end && source.row(comment.start) == source.row(line.end));
    let span =
        above.first().map_or(line.start, |first| first.start.min(line.start))..beside.map_or(line.end, |it| it.end);
    (Wording { above: above.into_iter().map(text).collect(), beside: beside.map(text), name: None }, span)
}

/// `None` if the expression declares nothing.
fn declare(preface: &mut Preface, expr: &Expr, callees: &Callees<'_>) -> Option<Read<Declaration>> {
    if let Some(("trigger", [entry])) = callees.wire(expr) {
        let entry = plain(entry).map(|entry| preface.triggers.get_or_insert_default().push(entry));
        // Only its being a trigger counts from here on.
        return Some(entry.map(|()| Declaration::Trigger(TriggerKind::Schedule)));
    }
    let call = callees.tool(expr).filter(|_| callees.wire(expr).is_none())?;
    let declaration = Declaration::named(&call.tool, callees.document)?;
    let args = match declaration {
        Declaration::InputFields if preface.fields.is_some() => {
            Err((expr.span.start, "The input's fields have been said already. Put them all in one call.".to_owned()))
        }
        Declaration::InputFields => input_fields(&call),
        _ => trigger_keys(declaration, &call, callees),
    };
    Some(args.map(|args| preface.declare(declaration, args)).map(|()| declaration))
}

fn plain(expr: &Expr) -> Read<Value> {
    let message = "A trigger is set up before any run, so its values have to be written out, not computed.";
    literal(expr).ok_or_else(|| (expr.span.start, message.to_owned()))
}

fn named(keywords: &[(Option<Name>, Expr)]) -> Read<Vec<(&str, &Expr)>> {
    let mut all = Vec::new();
    for (name, value) in keywords {
        let spread = || entries(value).ok_or((value.span.start, "`**` takes a dict that is written out.".to_owned()));
        all.extend(name.as_ref().map_or_else(spread, |name| Ok(vec![(name.text.as_str(), value)]))?);
    }
    Ok(all)
}

fn trigger_keys(declaration: Declaration, call: &ToolCall<'_>, callees: &Callees<'_>) -> Read<Map<String, Value>> {
    let (mut keys, takes) = (Map::new(), declaration.keys());
    if let Some(unnamed) = call.arguments.get(takes.len().min(1)) {
        let message = format!("Name this argument. `{}` takes {}.", call.tool, Value::from(takes));
        return Err((unnamed.span.start, message));
    }
    for (key, value) in takes.iter().copied().zip(call.arguments).chain(named(call.keywords)?) {
        if keys.contains_key(key) || key == "type" {
            return Err((value.span.start, format!("`{key}` is given twice. Remove one.")));
        }
        // A poll's tool may be written as its name, or as its call.
        let written = match (key, callees.tool(value), value.name()) {
            ("tool", Some(polled), _) if polled.arguments.is_empty() && !keys.contains_key("args") => {
                let args = named(polled.keywords)?.into_iter().map(|(name, value)| Ok((name, plain(value)?)));
                keys.insert(key.to_owned(), polled.tool.as_str().into());
                keys.insert("args".to_owned(), args.collect::<Read<Value>>()?);
                continue;
            }
            ("tool", _, Some(spelt)) => {
                let mut names = callees.document.tools().iter().map(|tool| tool.name());
                names.find(|name| identifier_for(name) == spelt).unwrap_or(spelt).into()
            }
            _ => plain(value)?,
        };
        keys.insert(key.to_owned(), written);
    }
    Ok(keys)
}

fn input_fields(call: &ToolCall<'_>) -> Read<Map<String, Value>> {
    let mut all = Vec::new();
    for dict in call.arguments {
        let message = "Give the fields as a dict, such as `{\"name\": str, \"age?\": int}`.";
        all.extend(entries(dict).ok_or((dict.span.start, message.to_owned()))?);
    }
    all.into_iter().chain(named(call.keywords)?).map(|(name, expr)| Ok((name.to_owned(), field_type(expr)?))).collect()
}

fn field_type(expr: &Expr) -> Read<Value> {
    let faulty = || (expr.span.start, TYPES.to_owned());
    match (&expr.kind, entries(expr), items(expr)) {
        (Kind::Name(name) | Kind::Text(name), ..) => fields::type_named(name).map(Value::from).ok_or_else(faulty),
        (_, Some(all), _) => all.into_iter().map(|(name, field)| Ok((name, field_type(field)?))).collect(),
        (_, _, Some([item])) => Ok(vec![field_type(item)?].into()),
        _ => literal(expr).filter(fields::is_choice).ok_or_else(faulty),
    }
}
