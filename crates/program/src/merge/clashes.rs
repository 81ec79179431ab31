//! A name that both sides have newly given, each to a thing of its own.

use planwire_document::fresh_id;
use planwire_python_syntax::names::{Names, spliced};
use planwire_python_syntax::tree::{Expr, Kind, Line, Parameter, Span, Statement};

use crate::renaming::mentions;
use crate::source::Source;

/// `typed` with a free name in place of each such one, or `None` if it has none. `renames` are those of each side.
pub(super) fn with_free_names(
    base: &str,
    typed: &str,
    current: &str,
    renames: &[Vec<(String, String)>; 2],
) -> Option<String> {
    let (base, typed, current) = (Source::parse(base).ok()?, Source::parse(typed).ok()?, Source::parse(current).ok()?);
    let [old, mine, theirs] = [&base, &typed, &current].map(|source| Names::of(&source.program.body).assigns);
    let (mut changes, mut given) = (Vec::new(), Vec::new());
    for name in mine.into_iter().filter(|name| theirs.contains(name) && !old.contains(name)) {
        let [was_mine, was_theirs] = renames.each_ref().map(|all| all.iter().find(|(_, new)| new == name));
        let [one, other] = [&typed, &current].map(|source| givers(source, &source.program.body, name));
        if was_mine == was_theirs && (was_mine.is_some() || one == other) {
            continue;
        }
        let is_taken = |free: &str| {
            free == name
                || given.iter().any(|it| it == free)
                || [&typed, &current].iter().any(|it| it.text.contains(free))
        };
        let (free, mut spans) = (fresh_id(name, is_taken), Vec::new());
        let is_function = one.iter().any(|giver| matches!(giver, Giver::Function(_)));
        Search { name, is_function, spans: &mut spans }.lines(&typed.program.body);
        changes.extend(spans.into_iter().map(|span| (span, free.clone())));
        changes.extend(mentions(&typed, &typed.program.body, name, &free));
        given.push(free);
    }
    (!changes.is_empty()).then(|| spliced(&typed.text, changes))
}

/// The text of what gives a name its value.
#[derive(PartialEq)]
enum Giver<'a> {
    Function(&'a str),
    Value(&'a str),
}

/// An import is none, as it means the same on both sides.
fn givers<'a>(source: &'a Source, lines: &[Line], name: &str) -> Vec<Giver<'a>> {
    let mut all = Vec::new();
    let assigns = |target: &Expr| Names::of_target(target).assigns.contains(&name);
    for line in lines {
        all.extend(match &line.statement {
            Statement::Def { name: own, .. } if own.text == name => Some(Giver::Function(source.of(&line.span))),
            Statement::Assign { targets, value } if targets.iter().any(assigns) => Some(match value.kind {
                Kind::Lambda(..) => Giver::Function(source.of(&line.span)),
                _ => Giver::Value(source.of(&line.span)),
            }),
            Statement::For { target, over, .. } if assigns(target) => Some(Giver::Value(source.of(&over.span))),
            _ => None,
        });
        line.blocks().into_iter().for_each(|block| all.extend(givers(source, block, name)));
    }
    all
}

/// Finds every place where a variable is named.
struct Search<'a> {
    name: &'a str,
    /// If not, a call by that name goes to a tool.
    is_function: bool,
    spans: &'a mut Vec<Span>,
}

impl Search<'_> {
    fn is_hidden_by(&self, parameters: &[Parameter]) -> bool {
        parameters.iter().any(|parameter| parameter.name.text == self.name)
    }

    fn lines(&mut self, lines: &[Line]) {
        for line in lines {
            line.expressions().into_iter().for_each(|expr| self.expr(expr));
            let own = match &line.statement {
                Statement::Def { parameters, .. } if self.is_hidden_by(parameters) => continue,
                Statement::Def { name, .. } => vec![name],
                Statement::Try { handlers, .. } => handlers.iter().flat_map(|handler| &handler.name).collect(),
                _ => Vec::new(),
            };
            self.spans.extend(own.into_iter().filter(|own| own.text == self.name).map(|own| own.span.clone()));
            line.blocks().into_iter().for_each(|block| self.lines(block));
        }
    }

    fn expr(&mut self, expr: &Expr) {
        let passed = match &expr.kind {
            Kind::Name(name) if name == self.name => return self.spans.push(expr.span.clone()),
            Kind::Lambda(parameters, _) if self.is_hidden_by(parameters) => return,
            Kind::Call { function, .. } => usize::from(function.name().is_some() && !self.is_function),
            _ => 0,
        };
        expr.parts().into_iter().skip(passed).for_each(|part| self.expr(part));
    }
}
