//! A `def` that calls tools has no step of its own: its lines are put in place of each call, under names of their own.

use std::collections::HashMap;

use planwire_python_syntax::names::{Names, spliced};
use planwire_python_syntax::tree::{Expr, Kind, Line, Parameter, Span, Statement};

use super::Round;
use crate::callees::Callees;
use crate::indent::{LEVEL, reindented, standing_alone};

/// Functions that call one another many times could multiply without end.
const MOST_ROWS: usize = 2000;

#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    name: &'a str,
    pub parameters: &'a [Parameter],
    pub body: &'a [Line],
}

#[derive(Default)]
pub(super) struct Functions<'a>(HashMap<&'a str, Function<'a>>);

impl<'a> Functions<'a> {
    pub fn called_by(&self, expr: &Expr) -> Option<Function<'a>> {
        let Kind::Call { function, .. } = &expr.kind else { return None };
        self.0.get(function.name()?).copied()
    }
}

pub(super) fn that_call_tools<'a>(lines: &'a [Line], callees: &Callees<'_>) -> Functions<'a> {
    let mut found = Functions::default();
    loop {
        let count = found.0.len();
        for line in lines {
            if let Statement::Def { name, parameters, body } = &line.statement
                && line.has(&|expr| callees.needs_step(expr) || found.called_by(expr).is_some())
            {
                found.0.insert(&name.text, Function { name: &name.text, parameters, body });
            }
        }
        if found.0.len() == count {
            return found;
        }
    }
}

fn returns(line: &Line) -> bool {
    match line.statement {
        Statement::Return(_) => true,
        Statement::Def { .. } => false,
        _ => line.blocks().into_iter().flatten().any(returns),
    }
}

/// One call's copy of a function.
struct Instance<'a, 'r> {
    renamed: HashMap<&'a str, String>,
    /// The variable that takes what it returns.
    result: Option<&'r str>,
    rows: Vec<String>,
}

impl<'a> Round<'a> {
    /// Takes the `def` away once nothing calls it.
    pub(super) fn retire(&mut self, line: &Line, name: &str) {
        let has = |test: &dyn Fn(&Expr) -> bool| self.source.program.body.iter().any(|line| line.has(&test));
        let namesakes = self
            .source
            .program
            .body
            .iter()
            .filter(|it| matches!(&it.statement, Statement::Def { name: own, .. } if own.text == name));
        if !self.source.before(line.span.start).is_empty() || namesakes.count() > 1 {
            self.refuse(&line.span, "A `def` that calls a tool has to stand at the top level, with a name of its own.");
        } else if !has(&|expr| expr.name() == Some(name)) {
            // Its comments stay where it stood, since the copies of its lines have none.
            let comments = self.source.program.comments.iter().filter(|comment| line.span.contains(&comment.start));
            self.changes.push((line.span.clone(), Vec::from_iter(comments.map(|it| self.source.of(it))).join("\n")));
        } else if !has(&|expr| self.acting.called_by(expr).is_some_and(|it| it.name == name)) {
            self.refuse(
                &line.span,
                "A `def` that calls a tool cannot be passed on. Call it in a `for` or a comprehension.",
            );
        }
    }

    pub(super) fn inlined(&mut self, function: Function<'a>, call: &Expr, result: Option<&str>) -> Vec<String> {
        let Kind::Call { arguments, keywords, .. } = &call.kind else { return Vec::new() };
        let parameters = function.parameters.iter().map(|parameter| parameter.name.text.as_str());
        let own = parameters.chain(Names::of(function.body).assigns);
        let renamed = own.map(|name| (name, self.fresh(&format!("{}_{name}", function.name)))).collect();
        let mut copy = Instance { renamed, result, rows: Vec::new() };
        let (mut used, mut bound) = (0, Vec::new());
        for (position, Parameter { name, default }) in function.parameters.iter().enumerate() {
            let named = keywords
                .iter()
                .find(|(key, _)| key.as_ref().is_some_and(|key| key.text == name.text))
                .map(|(_, value)| value);
            let given = arguments.get(position).filter(|it| !matches!(it.kind, Kind::Starred(_))).or(named);
            used += usize::from(given.is_some());
            // Any other default is computed once, where the function is defined.
            let is_constant = |default: &&Expr| {
                default.parts().is_empty()
                    && default.name().is_none()
                    && !matches!(default.kind, Kind::List(_) | Kind::Dict(_))
            };
            match given.or(default.as_ref().filter(is_constant)) {
                // A variable that the function only reads or changes in place needs no second name.
                Some(value)
                    if let Some(own) =
                        value.name().filter(|_| !Names::of(function.body).assigns.contains(&name.text.as_str())) =>
                {
                    copy.renamed.insert(&name.text, own.to_owned());
                }
                Some(value) => bound
                    .push((value.span.start, format!("{} = {}", copy.renamed[name.text.as_str()], self.text(value)))),
                None => self.refuse(&call.span, &format!("Give `{}` its argument `{}`.", function.name, name.text)),
            }
        }
        bound.sort();
        copy.rows.extend(bound.into_iter().map(|(_, row)| row));
        let names = Names::of(function.body);
        let is_local =
            |name: &&str| names.assigns.contains(name) && function.parameters.iter().all(|it| it.name.text != *name);
        // Its lines may stand in a loop, where the variable would still have the value of the call before.
        if let Some((name, span)) = names.reads.iter().find(|(name, _)| is_local(name)) {
            self.refuse(
                span,
                &format!("`{name}` may have no value here. Give it one at the top of `{}`.", function.name),
            );
        }
        if let Some(line) = function.body.iter().find(|line| line.has(&|expr| self.shows_its_code(expr))) {
            self.refuse(&line.span, "In a `def` that calls a tool, write `x={x}` for `{x=}`.");
        }
        if used < arguments.len() + keywords.len() {
            self.refuse(
                &call.span,
                &format!("`{}` does not take these arguments. Give each of its own once.", function.name),
            );
        }
        self.copy_block(&mut copy, &[function.body], 0);
        if copy.rows.len() + self.changes.len() > MOST_ROWS {
            self.refuse(
                &call.span,
                "The functions that call tools come to too many lines. Use a `for` in place of many calls.",
            );
            return Vec::new();
        }
        copy.rows
    }

    /// The blocks follow one another. What comes after a branch that may return goes into each way that does not.
    fn copy_block(&mut self, copy: &mut Instance<'a, '_>, blocks: &[&'a [Line]], depth: usize) {
        let (margin, first) = (LEVEL.repeat(depth), copy.rows.len());
        let mut value = "None".to_owned();
        'blocks: for (at, block) in blocks.iter().enumerate() {
            for (index, line) in block.iter().enumerate().take_while(|_| first < MOST_ROWS) {
                let rest = [&[&block[index + 1..]], &blocks[at + 1..]].concat();
                let then = |own: &'a [Line]| [&[own], &rest[..]].concat();
                match &line.statement {
                    Statement::Return(returned) => {
                        value = returned
                            .as_ref()
                            .map_or(value, |it| standing_alone(&self.renamed(copy, &it.span, vec![it], &[])));
                        break 'blocks;
                    }
                    _ if !returns(line) => self.copy_line(copy, line, &margin),
                    Statement::If { test, body, otherwise } => {
                        copy.rows.push(format!(
                            "{margin}if {}:",
                            standing_alone(&self.renamed(copy, &test.span, vec![test], &[]))
                        ));
                        self.copy_block(copy, &then(body), depth + 1);
                        copy.rows.push(format!("{margin}else:"));
                        return self.copy_block(copy, &then(otherwise), depth + 1);
                    }
                    Statement::Try { body, handlers, otherwise }
                        if rest.iter().all(|it| it.is_empty()) && otherwise.is_empty() =>
                    {
                        copy.rows.push(format!("{margin}try:"));
                        self.copy_block(copy, &[body], depth + 1);
                        for handler in handlers {
                            let catches = handler.catches.as_ref().map_or("Exception".to_owned(), |it| self.text(it));
                            let name =
                                handler.name.as_ref().map(|it| format!(" as {}", copy.renamed[it.text.as_str()]));
                            copy.rows.push(format!("{margin}except {catches}{}:", name.unwrap_or_default()));
                            self.copy_block(copy, &[&handler.body], depth + 1);
                        }
                        return;
                    }
                    _ => {
                        return self.refuse(
                            &line.span,
                            "In a `def` that calls a tool, assign the result here, and `return` it on the last line.",
                        );
                    }
                }
            }
        }
        match copy.result {
            Some(result) => copy.rows.push(format!("{margin}{result} = {value}")),
            None if value != "None" => copy.rows.push(margin + &value),
            None => copy.rows.extend((copy.rows.len() == first).then(|| margin + "pass")),
        }
    }

    fn copy_line(&mut self, copy: &mut Instance<'a, '_>, line: &'a Line, margin: &str) {
        let (mut all, mut names) = (vec![line], Vec::new());
        for next in 0.. {
            let Some(inner) = all.get(next).copied() else { break };
            all.extend(inner.blocks().into_iter().flatten());
            match &inner.statement {
                Statement::Try { handlers, .. } => {
                    names.extend(handlers.iter().flat_map(|it| &it.name).map(|it| it.span.clone()))
                }
                Statement::Def { .. } | Statement::Import(_) => {
                    self.refuse(&inner.span, "Move this above the `def` that calls a tool.")
                }
                _ => {}
            }
        }
        let code = self.renamed(copy, &line.span, all.into_iter().flat_map(Line::expressions).collect(), &names);
        let code = if self.source.of(&line.span).starts_with("elif") && code.starts_with("elif") {
            code["el".len()..].to_owned()
        } else {
            code
        };
        if ["\"\"\"", "'''"].iter().any(|quotes| code.contains(quotes))
            && code.contains('\n')
            && !line.blocks().is_empty()
        {
            self.refuse(&line.span, "Assign this text to a name above the `def` that calls a tool.");
        }
        let before = self.source.before(line.span.start);
        let own = &before[..before.len() - before.trim_start().len()];
        // Only a block's lines have to move, as any other statement's later lines are within brackets or quotes.
        match line.blocks().is_empty() {
            true => copy.rows.push(format!("{margin}{code}")),
            false => {
                copy.rows.extend(reindented(&code, 0, &[], own, "").split('\n').map(|row| format!("{margin}{row}")))
            }
        }
    }

    /// The text at `span`, in which `open` are the expressions and `names` any other places of variables.
    fn renamed(&self, copy: &Instance<'a, '_>, span: &Span, mut open: Vec<&Expr>, names: &[Span]) -> String {
        let mut places = names.to_vec();
        while let Some(expr) = open.pop() {
            open.extend(expr.parts());
            match &expr.kind {
                Kind::Name(_) => places.push(expr.span.clone()),
                Kind::Lambda(parameters, _) => places.extend(parameters.iter().map(|it| it.name.span.clone())),
                _ => {}
            }
        }
        let change = |place: Span| {
            Some((place.start - span.start..place.end - span.start, copy.renamed.get(self.source.of(&place))?.clone()))
        };
        spliced(self.source.of(span), places.into_iter().filter_map(change).collect())
    }
}
