//! Validating values against a document's schemas, with compiled schemas kept for the next time.

use std::{
    borrow::Cow,
    collections::HashMap,
    fmt,
    sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError},
};

use serde_json::Value;

use super::store::{Place, Store, Verdict, Work};
use super::violation;
use super::{Breach, Field, Schema, SchemaError, Violation, address_of};
use crate::{Path, Segment};

/// Every edit of a schema leaves its old form behind, so the cache starts afresh at this size.
const MOST_CACHED: usize = 4096;

/// Its clones share what it has compiled.
#[derive(Clone, Default)]
pub struct Validator(Arc<Mutex<Cache>>);

#[derive(Default)]
struct Cache {
    /// The shared definitions that the cached schemas were compiled with.
    definitions: Option<Arc<Value>>,
    store: Arc<Mutex<Store>>,
    by_text: HashMap<String, Arc<Compiled>>,
    /// Each with what holds the schema, so that no other can come to have its address.
    by_address: HashMap<usize, (Arc<Compiled>, Arc<dyn Send + Sync>)>,
}

/// A schema to validate with, or the reason that it cannot be used. Most are not compiled until a value comes.
pub struct Compiled {
    store: Arc<Mutex<Store>>,
    root: Arc<Value>,
    verdict: Verdict,
    place: OnceLock<Result<Place, SchemaError>>,
}

impl Validator {
    /// How `value` departs from `schema`. A schema that cannot be compiled is itself the one violation.
    pub fn validate(&self, definitions: Option<&Arc<Value>>, schema: &Value, value: &Value) -> Vec<Violation> {
        self.compile(definitions, schema).violations(Schema::new(schema, definitions.map(Arc::as_ref)), value, &[])
    }

    pub fn compile(&self, definitions: Option<&Arc<Value>>, schema: &Value) -> Arc<Compiled> {
        let cache = &mut *locked(&self.0);
        if cache.definitions.as_ref().map(Arc::as_ptr) != definitions.map(Arc::as_ptr)
            || cache.by_text.len().max(cache.by_address.len()) > MOST_CACHED
        {
            let store = Arc::new(Mutex::new(Store::new(definitions.cloned())));
            *cache = Cache { definitions: definitions.cloned(), store, ..Cache::default() };
        }
        if let Some((compiled, _)) = cache.by_address.get(&address_of(schema)) {
            return compiled.clone();
        }
        let compiled = || {
            let root = Arc::new(schema.clone());
            let verdict = locked(&cache.store).admit(&root);
            Arc::new(Compiled { store: cache.store.clone(), root, verdict, place: OnceLock::new() })
        };
        cache.by_text.entry(schema.to_string()).or_insert_with(compiled).clone()
    }

    /// Compiles a schema in `holder` now. From then on it is found by its address, however large it is.
    pub fn prepare<T: Send + Sync + 'static>(
        &self,
        definitions: Option<&Arc<Value>>,
        holder: &Arc<T>,
        schema: fn(&T) -> Option<&Value>,
    ) {
        let Some(schema) = schema(holder) else { return };
        let compiled = self.compile(definitions, schema);
        compiled.place();
        let cache = &mut *locked(&self.0);
        // Another thread may have brought other definitions meanwhile.
        if Arc::ptr_eq(&cache.store, &compiled.store) {
            cache.by_address.insert(address_of(schema), (compiled, holder.clone()));
        }
    }

    /// What has been compiled since the definitions last changed.
    pub fn work(&self) -> Work {
        locked(&locked(&self.0).store).work()
    }
}

impl fmt::Debug for Validator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Validator")
    }
}

/// All give the same answers, whatever they hold.
impl PartialEq for Validator {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Compiled {
    pub fn fault(&self) -> Option<&SchemaError> {
        if let Verdict::Faulty(fault) = &self.verdict { Some(fault) } else { None }
    }

    fn place(&self) -> &Result<Place, SchemaError> {
        self.place.get_or_init(|| locked(&self.store).place(&self.root, &self.verdict))
    }

    /// The violations that hold whatever values turn up at the places in `unknown`, which must be sorted.
    pub fn violations(&self, schema: Schema<'_>, value: &Value, unknown: &[Path]) -> Vec<Violation> {
        let place = match self.place() {
            Ok(place) => *place,
            Err(fault) => {
                let problem = format!("cannot be validated, because its schema is faulty: {fault}");
                return vec![Violation::new(Path::default(), Breach::Value, problem)];
            }
        };
        let mut value = Cow::Borrowed(value);
        if has_default_null(schema, &value) {
            drop_default_nulls(schema, value.to_mut());
        }
        locked(&self.store)
            .misfit(place, &value)
            .map_or_else(Vec::new, |error| violation::list(&error, &value, unknown))
    }
}

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn has_null_field(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(has_null_field),
        Value::Object(fields) => fields.values().any(|field| field.is_null() || has_null_field(field)),
        _ => false,
    }
}

/// Whether [`drop_default_nulls`] would change the value, which takes a copy of it.
fn has_default_null(schema: Schema<'_>, value: &Value) -> bool {
    let is_within = |segment: Segment, inner: &Value| has_default_null(schema.child(&segment), inner);
    match value {
        _ if schema.node.is_boolean() => false,
        Value::Array(items) => {
            items.iter().enumerate().any(|(index, item)| has_null_field(item) && is_within(Segment::Index(index), item))
        }
        Value::Object(fields) => {
            let is_dropped =
                |field: &Field<'_>| fields.get(field.name).is_some_and(Value::is_null) && field.null_means_absent();
            fields.values().any(Value::is_null) && schema.fields().iter().any(is_dropped)
                || fields.iter().any(|(name, field)| has_null_field(field) && is_within(name.as_str().into(), field))
        }
        _ => false,
    }
}

/// `null` in an optional field whose default is `null` counts as absent.
pub fn drop_default_nulls(schema: Schema<'_>, value: &mut Value) {
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate().filter(|(_, item)| has_null_field(item)) {
                drop_default_nulls(schema.child(&Segment::Index(index)), item);
            }
        }
        Value::Object(fields) => {
            for field in schema.fields() {
                if fields.get(field.name).is_some_and(Value::is_null) && field.null_means_absent() {
                    fields.shift_remove(field.name);
                }
            }
            for (name, field) in fields.iter_mut().filter(|(_, field)| has_null_field(field)) {
                drop_default_nulls(schema.child(&name.as_str().into()), field);
            }
        }
        _ => {}
    }
}
