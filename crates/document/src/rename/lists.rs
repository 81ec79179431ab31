//! The built-ins that name the fields of a list's elements, or that hand values on.

use planwire_language::literal;
use planwire_value::{Path, Segment};
use serde_json::Value;

use super::change::Change;
use super::spots::Spots;

/// Renames the fields that `args` name. Gives the spots of the output, and those that the arguments are to have.
pub(super) fn follow(name: &str, args: &mut Value, given: &Spots, wanted: Spots, change: &Change) -> (Spots, Spots) {
    let (list, none) = (given.key("list"), Spots::default());
    let has_right_field = args.get("right_field").is_some();
    let mut named = |argument: &str, list: &Spots| match args.get_mut(argument) {
        Some(Value::Array(names)) => names.iter_mut().map(|name| in_field(name, &list.elements(), change)).collect(),
        Some(name) => in_field(name, &list.elements(), change),
        None => list.elements(),
    };
    match name {
        "set" => (given.clone().and(wanted.clone()), wanted),
        "filter" => {
            let tested = named("field", &list);
            (list, tested.elements().and(tested).under("value").and(wanted.under("list")))
        }
        "sort" | "unique" => {
            named("field", &list);
            (list, wanted.under("list"))
        }
        "pick" => {
            let field = named("field", &list);
            named("fields", &list);
            (if args.get("fields").is_some() { list } else { field.listed() }, none)
        }
        "flatten" => (named("field", &list), none),
        "group" => {
            named("sum", &list);
            (named("field", &list).under("key").and(list.under("items")).listed(), none)
        }
        "join" => {
            let (left, right) = (given.key("left"), given.key("right"));
            let shared = args.get("field").cloned().filter(|_| !has_right_field);
            let mut right_field = args.get("right_field").cloned().or(shared).unwrap_or_default();
            in_field(&mut right_field, &right.elements(), change);
            args.get_mut("field").into_iter().for_each(|field| drop(in_field(field, &left.elements(), change)));
            // One `field` serves both sides only for as long as they spell it alike.
            if right_field == args["field"] && args["right_field"] != right_field {
                Path::key("right_field").remove(args);
            } else if !right_field.is_null() && (has_right_field || right_field != args["field"]) {
                args["right_field"] = right_field;
            }
            (left.elements().under("left").and(right.elements().under("right")).listed(), none)
        }
        _ => {
            for argument in ["field", "columns"] {
                named(argument, &list);
            }
            (none.clone(), none)
        }
    }
}

/// Renames within a field's name, such as `owner.name`, and gives the spots of that field.
fn in_field(name: &mut Value, element: &Spots, change: &Change) -> Spots {
    let Some(written) = literal(name) else { return Spots::default() };
    let is_one_key = change.of_field(written, element).is_some() || !element.key(written).is_empty();
    let path = if is_one_key { Path::key(written) } else { Path(written.split('.').map(Segment::from).collect()) };
    let renamed = change.in_path(&path, element).0;
    let keys = renamed.into_iter().filter_map(|segment| if let Segment::Key(key) = segment { Some(key) } else { None });
    *name = Vec::from_iter(keys).join(".").into();
    element.descend(&path.0)
}
