//! A three-way merge of values.

use serde_json::Value;

/// `typed` with the changes that lead from `base` to `current`. Where both have changed one place, `typed` holds.
pub fn merged(base: Option<&Value>, typed: Option<&Value>, current: Option<&Value>) -> Option<Value> {
    match (base, typed, current) {
        _ if typed == base => current.cloned(),
        (Some(base @ Value::Object(_)), Some(Value::Object(typed)), Some(Value::Object(current))) => {
            let keys = typed.keys().chain(current.keys().filter(|key| !typed.contains_key(*key)));
            let field = |key: &String| Some((key.clone(), merged(base.get(key), typed.get(key), current.get(key))?));
            Some(Value::Object(keys.filter_map(field).collect()))
        }
        // Only in a list that has kept its length is it known what became of each element.
        (Some(Value::Array(base)), Some(Value::Array(typed)), Some(Value::Array(current)))
            if base.len() == current.len() =>
        {
            let element = |(index, own): (usize, &Value)| match base.iter().position(|old| old == own) {
                Some(place) if base.get(index) != Some(own) => current.get(place).cloned(),
                None if base.len() != typed.len() => Some(own.clone()),
                _ => merged(base.get(index), Some(own), current.get(index)),
            };
            Some(typed.iter().enumerate().filter_map(element).collect())
        }
        _ => typed.cloned(),
    }
}
