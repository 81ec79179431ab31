//! Which calls go to tools, and which are Python's own.

use std::collections::{HashMap, HashSet};

use planwire_document::Document;
use planwire_python_syntax::names::{Names, identifier_for};
use planwire_python_syntax::tree::{Expr, Kind, Line, Name, Piece, Statement};
use planwire_python_syntax::vocabulary::{GLOBALS, instead_of};

/// The name whose members spell what a workflow can say and Python cannot.
pub(crate) const WIRE: &str = "wire";
/// The keyword that holds a step's other keys.
pub(crate) const KEYS: &str = "_step";
pub(crate) const INPUT: &str = "input";

pub(crate) struct ToolCall<'a> {
    pub tool: String,
    pub arguments: &'a [Expr],
    pub keywords: &'a [(Option<Name>, Expr)],
}

pub(crate) struct Callees<'a> {
    pub document: &'a Document,
    /// Every name that is assigned anywhere, with whether that is always by a call of a tool.
    pub variables: HashMap<&'a str, bool>,
    functions: HashSet<&'a str>,
    /// The tools whose names are no identifiers, by the ones that stand for them.
    respelt: HashMap<String, &'a str>,
}

impl<'a> Callees<'a> {
    pub fn new(document: &'a Document, lines: &'a [Line]) -> Self {
        let names = document.tools().iter().map(|tool| (identifier_for(tool.name()), tool.name()));
        let respelt = names.filter(|(spelt, name)| spelt != name).collect();
        let mut callees = Self { document, variables: HashMap::new(), functions: HashSet::new(), respelt };
        let mut all = Vec::from_iter(lines);
        for next in 0.. {
            let Some(line) = all.get(next).copied() else { break };
            all.extend(line.blocks().into_iter().flatten());
            callees.take_names(line);
        }
        let is_by_call =
            |line: &Line| matches!(&line.statement, Statement::Assign { value, .. } if callees.tool(value).is_some());
        let computed = Vec::from_iter(all.into_iter().filter(|line| !is_by_call(line)).flat_map(own_names));
        callees.variables.extend(computed.into_iter().map(|name| (name, false)));
        callees
    }

    /// Whether any tool's reply has a list in a field of this name.
    pub fn gives_list_as(&self, field: &str) -> bool {
        let mut open = Vec::from_iter(self.document.tools().iter().filter_map(|tool| tool.output_schema()));
        while let Some(schema) = open.pop() {
            if schema["properties"][field].get("items").is_some() {
                return true;
            }
            open.extend(schema.as_object().into_iter().flat_map(|keys| keys.values()));
            open.extend(schema.as_array().into_iter().flatten());
        }
        false
    }

    fn take_names(&mut self, line: &'a Line) {
        let assigned = own_names(line);
        match &line.statement {
            Statement::Def { parameters, .. } => {
                self.functions
                    .extend(parameters.iter().map(|it| it.name.text.as_str()).chain(assigned.iter().copied()));
            }
            Statement::Import(_) | Statement::Assign { value: Expr { kind: Kind::Lambda(..), .. }, .. } => {
                self.functions.extend(&assigned);
            }
            _ => {}
        }
        self.variables.extend(assigned.into_iter().map(|name| (name, true)));
        let mut open = line.expressions();
        while let Some(expr) = open.pop() {
            open.extend(expr.parts());
            if let Kind::Lambda(parameters, _) = &expr.kind {
                self.functions.extend(parameters.iter().map(|it| it.name.text.as_str()));
            }
        }
    }

    /// A name that is nothing else counts as a tool's, so that the checker says which one was meant.
    pub fn tool<'e>(&self, expr: &'e Expr) -> Option<ToolCall<'e>> {
        let Kind::Call { function, arguments, keywords } = &expr.kind else { return None };
        if let Some(("call", [Expr { kind: Kind::Text(tool), .. }, arguments @ ..])) = self.wire(expr) {
            return Some(ToolCall { tool: tool.clone(), arguments, keywords });
        }
        let name = dotted(function).filter(|name| !self.functions.contains(name.as_str()))?;
        let name =
            self.respelt.get(&name).filter(|_| self.document.tool(&name).is_none()).map_or(name, |it| (*it).to_owned());
        let is_pythons = GLOBALS.contains(&name.as_str());
        let is_tool = match self.document.tool(&name) {
            // `sum(xs)` is Python's, and `sum(list=xs)` the step.
            Some(tool) if is_pythons => arguments.is_empty() && (!keywords.is_empty() || !tool.is_builtin()),
            Some(_) => true,
            None => {
                !is_pythons
                    && !name.contains('.')
                    && !self.variables.contains_key(name.as_str())
                    && instead_of(&name).is_none()
            }
        };
        is_tool.then_some(ToolCall { tool: name, arguments, keywords })
    }

    /// The member and the arguments of a call such as `wire.status(step)`.
    pub fn wire<'e>(&self, expr: &'e Expr) -> Option<(&'e str, &'e [Expr])> {
        let Kind::Call { function, arguments, .. } = &expr.kind else { return None };
        let Kind::Attribute(owner, member) = &function.kind else { return None };
        (owner.name() == Some(WIRE) && !self.variables.contains_key(WIRE)).then_some((&member.text, arguments))
    }

    pub fn is_call(&self, expr: &Expr) -> bool {
        self.tool(expr).is_some()
    }

    /// Whether Python alone cannot compute it.
    pub fn needs_step(&self, expr: &Expr) -> bool {
        self.is_call(expr) || self.wire(expr).is_some()
    }

    /// Whether it is a fixed way into one of `roots`, as `order.lines[0]` is.
    fn is_path(expr: &Expr, is_root: &impl Fn(&Expr) -> bool) -> bool {
        match &expr.kind {
            Kind::Attribute(whole, _) => Self::is_path(whole, is_root),
            Kind::Subscript(whole, index) => {
                matches!(index.kind, Kind::Int(_) | Kind::Text(_)) && Self::is_path(whole, is_root)
            }
            _ => is_root(expr),
        }
    }

    /// Whether it is a wire that only the members of `wire` can spell.
    pub fn is_spelt_wire(&self, expr: &Expr) -> bool {
        match &expr.kind {
            Kind::Format(_) => expr.parts().iter().any(|part| self.is_spelt_wire(part)) && self.is_plain(expr, None),
            _ => Self::is_path(expr, &|root| self.wire(root).is_some() && !self.is_call(root)),
        }
    }

    /// Whether it is made of literals and of wires from replies alone. `item` is a further name that counts as one.
    fn is_plain(&self, expr: &Expr, item: Option<&str>) -> bool {
        let is_data = |name: &str| Some(name) == item || self.variables.get(name).copied().unwrap_or(true);
        match &expr.kind {
            Kind::None | Kind::Bool(_) | Kind::Int(_) | Kind::Float(_) | Kind::Text(_) => true,
            Kind::Unary(_, number) => matches!(number.kind, Kind::Int(_) | Kind::Float(_)),
            Kind::Format(pieces) if pieces.iter().any(|piece| !is_unformatted(piece)) => false,
            Kind::Format(_) | Kind::List(_) | Kind::Dict(_) => {
                expr.parts().iter().all(|part| self.is_plain(part, item))
            }
            _ => self.is_spelt_wire(expr) || Self::is_path(expr, &|root| root.name().is_some_and(is_data)),
        }
    }

    /// Whether the lines only call tools one after another, with literals and plain wires.
    pub fn are_plain_calls(&self, lines: &[Line]) -> bool {
        let is_plain = |expr: &Expr| self.is_plain_call(expr);
        lines.iter().all(|line| match &line.statement {
            Statement::Expression(value) | Statement::Assign { value, .. } => self.is_call(value) && is_plain(value),
            _ => false,
        })
    }

    fn is_plain_call(&self, expr: &Expr) -> bool {
        match self.is_call(expr) {
            true if self.tool(expr).is_some_and(|call| {
                call.keywords.iter().any(|(name, _)| name.as_ref().is_none_or(|it| it.text == KEYS))
            }) =>
            {
                false
            }
            true => expr.parts().iter().skip(1).all(|part| self.is_plain_call(part)),
            false => self.is_plain(expr, None) && !expr.has(&|inner| self.wire(inner).is_some()),
        }
    }

    /// For `[tool(x=item.x) for item in reply.rows]`, which one step can do: the call, the item's name and the list.
    pub fn call_for_each<'e>(&self, expr: &'e Expr) -> Option<(ToolCall<'e>, &'e str, &'e Expr)> {
        use planwire_python_syntax::tree::Collection::List;
        let Kind::Comprehension { makes: List, element, clauses, .. } = &expr.kind else { return None };
        let [clause] = &clauses[..] else { return None };
        let (call, item) = (self.tool(element)?, clause.target.name()?);
        let is_list = Self::is_path(&clause.over, &|root| root.name().is_some()) && self.is_plain(&clause.over, None);
        let are_plain = element.parts().iter().skip(1).all(|part| self.is_plain(part, Some(item)));
        (clause.tests.is_empty() && is_list && are_plain).then_some((call, item, &clause.over))
    }
}

/// The names that a line assigns itself, and not in its blocks.
fn own_names(line: &Line) -> Vec<&str> {
    match &line.statement {
        Statement::For { target, .. } => Names::of_target(target).assigns,
        Statement::Try { handlers, .. } => handlers.iter().flat_map(|it| &it.name).map(|it| it.text.as_str()).collect(),
        Statement::If { .. } | Statement::While { .. } => Vec::new(),
        _ => Names::of(std::slice::from_ref(line)).assigns,
    }
}

fn dotted(expr: &Expr) -> Option<String> {
    match &expr.kind {
        Kind::Name(name) => Some(name.clone()),
        Kind::Attribute(owner, member) => Some(format!("{}.{}", dotted(owner)?, member.text)),
        _ => None,
    }
}

pub(crate) fn is_unformatted(piece: &Piece) -> bool {
    !matches!(piece, Piece::Field { conversion, format, .. } if conversion.is_some() || !format.is_empty())
}
