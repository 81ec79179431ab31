//! The tools and arguments that were renamed while a text was being typed.

use planwire_document::Document;
use planwire_python_syntax::names::{identifier_for, spliced};
use planwire_python_syntax::tree::{Expr, Kind, Line, Name, Statement};
use planwire_python_syntax::vocabulary::GLOBALS;

use crate::callees::{Callees, KEYS};
use crate::source::Source;

struct Call<'a> {
    variable: Option<&'a str>,
    function: &'a Expr,
    tool: String,
    /// Each with the text of its value.
    keywords: Vec<(&'a Name, &'a str)>,
}

impl Call<'_> {
    fn values(&self) -> Vec<&str> {
        let mut values = Vec::from_iter(self.keywords.iter().map(|(_, value)| *value));
        values.sort_unstable();
        values
    }

    fn has(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|(name, _)| name.text == keyword)
    }

    /// Whether `later` looks like the line of the same step.
    fn is_continued_by(&self, later: &Call<'_>) -> bool {
        later.variable == Some(self.variable.unwrap_or(&self.tool))
            || (!self.keywords.is_empty() && self.values() == later.values())
    }
}

/// `base` and `typed` with the names that `current` has for their tools and arguments. Only a name that `document` no
/// longer knows is replaced.
pub(super) fn with_current_names(base: &str, typed: &str, current: &str, document: &Document) -> Option<[String; 2]> {
    let (base, typed, current) = (Source::parse(base).ok()?, Source::parse(typed).ok()?, Source::parse(current).ok()?);
    let (before, now) = (calls(&base, document), calls(&current, document));
    let is_gone = |tool: &str, keyword: &str| {
        let fields = document.schema(document.tool(tool).and_then(|tool| tool.input_schema())).fields();
        !fields.is_empty() && fields.iter().all(|field| identifier_for(field.name) != keyword)
    };
    let (mut tools, mut arguments) = (Vec::new(), Vec::new());
    for old in &before {
        let is_unknown = document.tool(&old.tool).is_none();
        if !is_unknown && !old.keywords.iter().any(|(name, _)| is_gone(&old.tool, &name.text)) {
            continue;
        }
        let is_heir = |tool: &str| tool == old.tool || (is_unknown && before.iter().all(|call| call.tool != tool));
        for new in now.iter().filter(|new| is_heir(&new.tool) && old.is_continued_by(new)) {
            tools.push((&*old.tool, current.of(&new.function.span)));
            for (name, value) in old.keywords.iter().filter(|(name, _)| is_gone(&new.tool, &name.text)) {
                let heirs = new.keywords.iter().filter(|(heir, same)| same == value && !old.has(&heir.text));
                arguments.extend(heirs.map(|(heir, _)| ((&*old.tool, &*name.text), &*heir.text)));
            }
        }
    }
    let renamed = |source: &Source| {
        let mut changes = Vec::new();
        for call in calls(source, document) {
            changes.extend(only(&tools, &&*call.tool).map(|new| (call.function.span.clone(), new)));
            for (name, _) in &call.keywords {
                changes.extend(only(&arguments, &(&*call.tool, &*name.text)).map(|new| (name.span.clone(), new)));
            }
        }
        spliced(&source.text, changes)
    };
    (!tools.is_empty()).then(|| [renamed(&base), renamed(&typed)])
}

/// The new name, if all that were found agree on it.
fn only<T: PartialEq>(found: &[(T, &str)], old: &T) -> Option<String> {
    let mut names = found.iter().filter(|(key, _)| key == old).map(|(_, new)| *new);
    names.next().filter(|first| names.all(|other| other == *first)).map(str::to_owned)
}

/// The calls of tools by their names, however deep in a line.
fn calls<'a>(source: &'a Source, document: &Document) -> Vec<Call<'a>> {
    let callees = Callees::new(document, &source.program.body);
    let (mut all, mut lines) = (Vec::new(), Vec::<&Line>::from_iter(&source.program.body));
    while let Some(line) = lines.pop() {
        lines.extend(line.blocks().into_iter().flatten());
        let variable = match &line.statement {
            Statement::Assign { targets, .. } => targets.first().and_then(Expr::name),
            _ => None,
        };
        let mut open = line.expressions();
        while let Some(expr) = open.pop() {
            open.extend(expr.parts());
            let Kind::Call { function, keywords, .. } = &expr.kind else { continue };
            // A step often has its tool's name, which hides a tool that is gone.
            let namesake = || function.name().filter(|name| Some(*name) == variable && !GLOBALS.contains(name));
            let tool = callees.tool(expr).map(|call| call.tool).or_else(|| namesake().map(str::to_owned));
            let Some(tool) = tool.filter(|_| callees.wire(expr).is_none()) else { continue };
            let named = keywords.iter().filter_map(|(name, value)| Some((name.as_ref()?, source.of(&value.span))));
            let keywords = named.filter(|(name, _)| name.text != KEYS).collect();
            all.push(Call { variable, function, tool, keywords });
        }
    }
    all
}
