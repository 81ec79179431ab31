//! The variables of a job, from their plain or exact forms.

use std::rc::Rc;

use num_bigint::BigInt;
use serde_json::{Map, Value as Json};

use crate::{
    compile::Compiler,
    job::{Datum, Job, TAG},
    library,
    meter::{LEVEL, afford, charge, descend},
    value::{Class, Dict, Exception, Frame, Function, Items, Res, Table, Value},
};

/// How many sets of keys are remembered for sharing.
const SHAPES: usize = 16;

pub struct Reader<'a> {
    compiler: &'a mut Compiler,
    globals: &'a Rc<Frame>,
    shapes: Vec<Table>,
    shapes_seen: usize,
}

impl<'a> Reader<'a> {
    pub fn new(compiler: &'a mut Compiler, globals: &'a Rc<Frame>) -> Self {
        Self { compiler, globals, shapes: Vec::new(), shapes_seen: 0 }
    }

    /// Gives each global its slot, and converts only those that are named. A function among them may name more.
    pub fn load(mut self, job: &Job<'_>, kept: fn(u64) -> Option<Value>) -> Res<()> {
        let mut slot = 0;
        while let Some((name, _)) = self.compiler.globals.get_index(slot) {
            let ticket = job.kept.iter().find(|(kept, _)| kept == name).map(|(_, ticket)| *ticket);
            let value = match job.variables.iter().rfind(|(given, _)| given == name) {
                Some((_, datum)) => self.datum(datum)?,
                None => ticket.and_then(kept).unwrap_or(Value::Absent),
            };
            self.globals.slots.borrow_mut().push(value)?;
            slot += 1;
        }
        Ok(())
    }

    pub fn datum(&mut self, Datum { plain, exact }: &Datum<'_>) -> Res {
        self.value(exact.as_ref().unwrap_or(plain), exact.is_some())
    }

    #[inline(always)]
    fn value(&mut self, json: &Json, is_exact: bool) -> Res {
        Ok(match json {
            Json::Null => Value::None,
            Json::Bool(truth) => Value::Bool(*truth),
            Json::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(int), _) => Value::Int(int),
                (_, Some(int)) => Value::big(int.into())?,
                _ => number.as_f64().into(),
            },
            Json::String(text) => {
                afford(text.len())?;
                text.as_str().into()
            }
            Json::Array(items) => Value::list(self.items(items.iter(), is_exact)?),
            Json::Object(fields) if is_exact && let Some(tagged) = fields.get(TAG) => self.tagged(tagged)?,
            Json::Object(fields) => self.dict(fields, is_exact)?,
        })
    }

    fn items<'j>(&mut self, items: impl ExactSizeIterator<Item = &'j Json>, is_exact: bool) -> Res<Items> {
        let _descent = descend(LEVEL)?;
        charge(8 + items.len() * 2)?;
        let mut values = Items::with_capacity(items.len())?;
        for item in items {
            values.push(self.value(item, is_exact)?)?;
        }
        Ok(values)
    }

    fn dict(&mut self, fields: &Map<String, Json>, is_exact: bool) -> Res {
        let values = self.items(fields.values(), is_exact)?;
        let table = match self.shapes.iter().find(|shape| shape.has_keys(fields.keys())) {
            Some(shape) => shape.with_values(values),
            None => {
                let mut shape = Table::default();
                for name in fields.keys() {
                    afford(name.len() + 128)?;
                    shape.insert(&name.as_str().into(), Value::None)?;
                }
                let table = shape.with_values(values);
                match self.shapes.get_mut(self.shapes_seen % SHAPES) {
                    Some(oldest) => *oldest = shape,
                    None => self.shapes.push(shape),
                }
                self.shapes_seen += 1;
                table
            }
        };
        Ok(Dict::new(Class::Dict, table).with_origin(true).into())
    }

    fn tagged(&mut self, tagged: &Json) -> Res {
        let Some([Json::String(kind), parts @ ..]) = tagged.as_array().map(Vec::as_slice) else { return damaged() };
        let parts = self.items(parts.iter(), kind != "json")?;
        Ok(match (kind.as_str(), &parts[..]) {
            ("json", [plain]) => plain.clone(),
            ("tuple", _) => Value::tuple(parts),
            ("int", [Value::Text(digits)]) => {
                BigInt::parse_bytes(digits.as_bytes(), 16).map_or_else(damaged, Value::big)?
            }
            ("bytes", [Value::Text(bytes)]) => Value::bytes(&bytes.to_bytes()?),
            ("class", [Value::Text(name)]) if let Some(class) = Class::named(name) => Value::Class(class),
            ("import", [Value::Text(path)]) => library::imported(path)?,
            ("method", [name @ Value::Text(text), receiver]) => match library::method(receiver.class(), text) {
                Some(method) => library::bound(method, receiver),
                None => library::attribute(receiver, name)?,
            },
            ("exception", [Value::Text(name), status, arguments @ ..]) if let Some(class) = Class::named(name) => {
                Value::Exception(Rc::new(Exception {
                    status: status.as_int(),
                    ..Exception::new(class, arguments.to_vec())
                }))
            }
            ("function", [Value::Text(source), defaults @ ..]) => {
                let (definition, defaults) = (self.compiler.restore(source)?, Items::copied(defaults)?);
                Value::Function(Rc::new(Function { definition, defaults, frame: self.globals.clone() }))
            }
            _ => match (Class::named(kind), &parts[..]) {
                (Some(class @ (Class::Set | Class::FrozenSet)), _) => library::set_of(class, &Value::list(parts))?,
                (Some(Class::DefaultDict), [factory, entries @ ..]) => {
                    let factory = (!factory.is_none()).then(|| Rc::new(factory.clone()));
                    Dict::new(Class::DefaultDict, table_of(entries)?).with_factory(factory).into()
                }
                (Some(class), _) if class.is_a(Class::Dict) => Value::keyed(class, table_of(&parts)?),
                (Some(class), _) => library::restore(class, &parts)?,
                (None, _) => return damaged(),
            },
        })
    }
}

fn table_of(entries: &[Value]) -> Res<Table> {
    let mut table = Table::default();
    entries.as_chunks().0.iter().try_for_each(|[key, value]| table.insert(key, value.clone()))?;
    Ok(table)
}

fn damaged() -> Res {
    unsupported!("A stored value is damaged. Run the workflow again from its start.")
}
