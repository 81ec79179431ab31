//! The blocks that have calls in them: `if`, `for` and `try`.

use indexmap::IndexSet;
use planwire_builtin::Construct;
use planwire_document::MAX_FRAMES;
use planwire_language::Reference;
use planwire_python_syntax::names::Names;
use planwire_python_syntax::tree::{Expr, Handler, Kind, Line, Operator, Span, Statement};
use planwire_value::Path;
use serde_json::{Map, Value, json};

use super::Reader;
use crate::indent::standing_alone;
use crate::scope::Binding;

impl<'a> Reader<'a> {
    fn inside(&mut self, id: &str, lines: &'a [Line], last: impl FnOnce(&mut Self)) {
        if self.frames.len() + 1 >= MAX_FRAMES {
            let at = lines.first().map_or(0, |line| line.span.start);
            return self.refuse(
                at,
                format!("Blocks with calls can be nested {} deep at most, and each `elif` counts.", MAX_FRAMES - 1),
            );
        }
        self.frames.push(id.to_owned());
        self.block(lines);
        last(self);
        self.frames.pop();
    }

    pub(super) fn branch(&mut self, line: &'a Line, test: &'a Expr, body: &'a [Line], otherwise: &'a [Line]) {
        let keys = json!({"code": self.source.of(&test.span), "args": self.variables(&Names::of_expr(test))});
        let id = self.construct(Construct::If, "if", keys, line.span.start, Some(line.span.start..test.span.end));
        self.kept.push(test.span.clone());
        let before = self.scope.clone();
        self.inside(&id, body, |_| ());
        let taken = std::mem::replace(&mut self.scope, before);
        self.otherwise(&id, body, otherwise);
        self.scope.join(taken);
    }

    fn otherwise(&mut self, of: &str, above: &[Line], lines: &'a [Line]) {
        let (Some(above), Some(first)) = (above.last(), lines.first()) else { return };
        let between = self.source.of(&(above.span.end..first.span.start));
        let mut words = between.match_indices("else").map(|(at, _)| above.span.end + at);
        let head = words.find(|at| self.source.before(*at).trim().is_empty()).map(|at| at..at + "else".len());
        let at = head.as_ref().unwrap_or(&first.span).start;
        let id = self.construct(Construct::Else, "else", json!({"of": of}), at, head);
        self.inside(&id, lines, |_| ());
    }

    pub(super) fn attempt(&mut self, line: &'a Line, body: &'a [Line], handlers: &'a [Handler], otherwise: &'a [Line]) {
        let catches_all = |handler: &Handler| handler.catches.as_ref().is_none_or(|it| it.name() == Some("Exception"));
        let ([handler], true) = (handlers, handlers.iter().all(catches_all)) else {
            let at = handlers.first().map_or(line.span.start, |handler| handler.span.start);
            let message = "This `try` is inside one with calls. Give it one `except Exception`.";
            return self.refuse(at, message);
        };
        let word = |start: usize| Some(start..start + "try".len());
        let id = self.construct(Construct::Try, "try", json!({}), line.span.start, word(line.span.start));
        let (mut failed, first) = (self.scope.clone(), self.assignments.len());
        self.ahead.extend([(otherwise, false), (&handler.body[..], false)]);
        self.after_failure.push(self.ahead.len());
        self.inside(&id, body, |_| ());
        self.after_failure.pop();
        self.ahead.truncate(self.ahead.len() - 2);
        self.assignments[first..].iter().for_each(|(name, assignment)| failed.may_assign(name, assignment.clone()));
        let passed = std::mem::replace(&mut self.scope, failed);

        let mut keys = json!({"of": id});
        handler.name.iter().for_each(|name| keys["code"] = name.text.as_str().into());
        let except = self.construct(Construct::Except, "except", keys, handler.span.start, word(handler.span.start));
        handler.name.iter().for_each(|name| self.assign(&name.text, Reference::output(&except, Path::key(&name.text))));
        self.inside(&except, &handler.body, |_| ());
        let handled = std::mem::replace(&mut self.scope, passed);
        self.otherwise(&id, &handler.body, otherwise);
        self.scope.join(handled);
    }

    pub(super) fn repeat(&mut self, line: &'a Line, target: &'a Expr, over: &'a Expr, body: &'a [Line]) {
        let (targets, inner) = (Names::of_target(target).assigns, Names::of(body));
        let needs = self.needs(&inner);
        let held = self.sharing.holders(&line.span).flatten().copied().filter(|name| needs.contains(name));
        let mut held = Vec::from_iter(held.filter(|name| self.scope.get(name).is_some()));
        held.sort_unstable();
        let touched: IndexSet<&str> = targets.iter().chain(&inner.assigns).copied().chain(held).collect();
        let is_left = |name: &&str| (needs.contains(name) && !targets.contains(name)) || self.is_live(name);
        let left = Vec::from_iter(touched.iter().copied().filter(is_left));
        self.check_loop(target, over, body);

        let mut args = self.variables(&Names::of_expr(over));
        let initial = Vec::from_iter(left.iter().map(|name| self.scope.get(name).cloned()));
        args.extend(
            left.iter().zip(&initial).filter_map(|(name, it)| Some(((*name).to_owned(), it.as_ref()?.source().into()))),
        );
        let code = format!("{} in {}", self.source.of(&target.span), standing_alone(self.source.of(&over.span)));
        let mut keys = json!({"code": code, "args": args});
        let is_gathered = |name: &&str| {
            let is_hidden = self.functions.values().flatten().any(|read| read == name);
            self.scope.get(name).is_some_and(|it| it.is_sure)
                && self.sharing.is_list_before(line, name)
                && !is_hidden
                && !targets.contains(name)
                && only_appends(body, name)
        };
        if let gathers @ [_, ..] = &Vec::from_iter(left.iter().copied().filter(is_gathered))[..] {
            keys["gathers"] = gathers.into();
        }
        let stem = format!("for_{}", targets.first().unwrap_or(&"each"));
        let id = self.construct(Construct::For, &stem, keys, line.span.start, Some(line.span.start..over.span.end));
        self.kept.push(over.span.clone());

        let (before, first) = (self.scope.clone(), self.assignments.len());
        left.iter().chain(&targets).for_each(|name| self.assign(name, Reference::output(&id, Path::key(name))));
        let mut end = None;
        self.ahead.push((body, false));
        self.inside(&id, body, |reader| end = reader.end_loop(line, &left, first));
        self.ahead.pop();
        self.scope = before;
        self.assignments.truncate(first);
        touched.iter().for_each(|name| _ = self.scope.replace(name, None));
        for ((name, initial), end) in left.iter().zip(initial).zip(end.iter().cycle()) {
            let wire = Reference::output(end, Path::key(name));
            self.assign(name, wire.clone());
            self.scope.replace(
                name,
                Some(Binding::of(vec![(self.drafts.len(), wire)], initial.is_some_and(|it| it.is_sure))),
            );
        }
    }

    /// An item can end at any line, so each variable comes from the latest of all its assignments that was made.
    fn end_loop(&mut self, line: &Line, left: &[&str], first: usize) -> Option<String> {
        let latest = |name: &&str| {
            let own = self.assignments[first..].iter().filter(|(assigned, _)| assigned == name);
            ((*name).to_owned(), Value::from(Binding::of(own.map(|(_, it)| it.clone()).collect(), false).source()))
        };
        let args: Map<String, Value> = left.iter().map(latest).collect();
        let stem = if let [only] = left { only } else { "end_for" };
        (!left.is_empty())
            .then(|| self.construct(Construct::EndFor, stem, json!({"args": args}), line.span.start, None::<Span>))
    }
}

/// Whether the lines do nothing with the variable but add to its end.
fn only_appends(lines: &[Line], name: &str) -> bool {
    let mentions = |expr: &Expr| expr.has(&|inner| inner.name() == Some(name));
    lines.iter().all(|line| match &line.statement {
        Statement::Update { target, operator: Operator::Add, value } if target.name() == Some(name) => !mentions(value),
        Statement::Expression(Expr { kind: Kind::Call { function, arguments, .. }, .. })
            if matches!(&function.kind, Kind::Attribute(list, method) if list.name() == Some(name) && ["append", "extend"].contains(&&*method.text)) =>
        {
            !arguments.iter().any(mentions)
        }
        _ => !line.expressions().into_iter().any(mentions) && line.blocks().into_iter().all(|block| only_appends(block, name)),
    })
}
