//! What a built-in's type rule works with: the types of its arguments, and the fields of a list's elements.

use std::sync::Arc;

use indexmap::IndexSet;
use planwire_language::literal;
use planwire_value::Path;
use planwire_value::schema::compose::{Alternatives, descend, elements, shapes};
use planwire_value::schema::shape::{Shape, phrase};
use planwire_value::schema::{Copier, Kind, Schema};
use serde_json::{Value, json};

use crate::args::dotted;

/// What the workflow around a step knows.
pub trait Scope {
    /// The type of what the step has at this place, be it literals or references.
    fn type_at(&self, at: &Path, copier: &mut Copier) -> Arc<Value>;

    fn input_schema_of(&self, tool: &str) -> Option<&Value>;
}

pub struct Typing<'a> {
    /// As they are written.
    pub args: &'a Value,
    pub definitions: Option<&'a Value>,
    pub scope: &'a dyn Scope,
    pub copier: &'a mut Copier,
    pub strays: Vec<Stray>,
}

pub enum Type {
    /// The built-in's own output schema says it all.
    Declared,
    /// That of an argument, which is shared.
    Same(Arc<Value>),
    /// Its parts come from [`Typing::copy`].
    Made(Value),
}

/// An argument of a built-in that names a field which the list's elements do not have.
#[derive(Debug, PartialEq)]
pub struct Stray {
    pub at: Path,
    pub name: String,
    pub list: &'static str,
    /// What the elements are.
    pub phrase: String,
    pub fields: Vec<String>,
}

/// An argument that takes a list, and its type.
pub(crate) struct List<'a> {
    name: &'static str,
    pub schema: Arc<Value>,
    definitions: Option<&'a Value>,
}

impl List<'_> {
    pub fn elements(&self) -> Alternatives<'_> {
        elements(Schema::new(&self.schema, self.definitions))
    }
}

impl<'a> Typing<'a> {
    /// Ask for every argument before copying from any, since this ends the type that is being made.
    pub(crate) fn argument(&mut self, name: &str) -> Arc<Value> {
        self.scope.type_at(&Path::arg(name), self.copier)
    }

    pub(crate) fn list(&mut self, name: &'static str) -> List<'a> {
        List { name, schema: self.argument(name), definitions: self.definitions }
    }

    /// `None` means any value.
    pub(crate) fn schema<'s>(&self, root: Option<&'s Value>) -> Schema<'s>
    where
        'a: 's,
    {
        root.map_or(Schema::ANY, |root| Schema::new(root, self.definitions))
    }

    pub(crate) fn copy(&mut self, alternatives: &[Vec<Schema<'_>>]) -> Value {
        self.copier.copy(alternatives)
    }

    /// The field of the list's elements that an argument names. Without the argument, the elements themselves.
    pub(crate) fn field<'l>(&mut self, list: &'l List<'_>, argument: &str) -> Alternatives<'l> {
        match self.args.get(argument).map(literal) {
            None => list.elements(),
            Some(None) => vec![Vec::new()],
            Some(Some(name)) => self.find(list, name, Path::arg(argument)),
        }
    }

    /// The fields that an argument lists. `None` unless all the names are known before the run.
    pub(crate) fn fields<'l>(
        &mut self,
        list: &'l List<'_>,
        argument: &str,
    ) -> Option<Vec<(&'a str, Alternatives<'l>)>> {
        let names = self.args[argument].as_array()?.iter().map(literal).enumerate();
        let found = names.map(|(index, name)| Some((name?, self.find(list, name?, Path::arg(argument).join(index)))));
        Vec::from_iter(found).into_iter().collect()
    }

    /// A field that is not there is noted as a stray.
    fn find<'l>(&mut self, list: &'l List<'_>, name: &str, at: Path) -> Alternatives<'l> {
        let (elements, exact, nested) = (list.elements(), Path::key(name), dotted(name));
        let shapes = shapes(&elements);
        let ways = if shapes.iter().any(|shape| shape.declares(name)) { [exact, nested] } else { [nested, exact] };
        ways.iter().find_map(|way| descend(elements.clone(), way)).unwrap_or_else(|| {
            let fields: IndexSet<&str> = shapes.iter().flat_map(Shape::field_names).collect();
            let fields = fields.into_iter().map(str::to_owned).collect();
            self.strays.push(Stray { at, name: name.to_owned(), list: list.name, phrase: phrase(&shapes), fields });
            vec![Vec::new()]
        })
    }
}

/// The rule of a step whose output is its arguments.
pub(crate) fn all_arguments(typing: &mut Typing<'_>) -> Type {
    Type::Same(typing.scope.type_at(&Path::args(), typing.copier))
}

pub(crate) fn number(is_integer: bool) -> Value {
    json!({"type": if is_integer { "integer" } else { "number" }})
}

pub(crate) fn are_integers(values: &Alternatives<'_>) -> bool {
    shapes(values).iter().all(|shape| shape.kind == Some(Kind::Integer) || shape.is_null())
}
