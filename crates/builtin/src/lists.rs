//! The built-ins that reshape lists.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use planwire_language::literal;
use planwire_value::compare::{Op, canonical, is_same_sort, order};
use planwire_value::schema::compose::{elements_of, list_of, record};
use planwire_value::schema::excerpt;
use serde_json::{Map, Value, json};

use crate::Work::Compute;
use crate::args::{Element, Room};
use crate::entry::{a, names, one_of};
use crate::error::Outcome;
use crate::numbers::total;
use crate::typing::{Type, all_arguments, are_integers, number};
use crate::{Args, Builtin, BuiltinError, Objection, Typing};

pub(crate) const FIELD: &str = "A field of each element, such as name or owner.name. Without it, the element itself.";

pub(crate) fn entries() -> Vec<Builtin> {
    let of_list = |name, help, function| Builtin::new(name, help, Compute(function)).needs("list", a("array"), "");
    let by_field = |name, help, function| of_list(name, help, function).takes("field", a("string"), FIELD);
    vec![
        Builtin::new("set", "Give names to values. The output is the arguments.", Compute(|args| Ok(args.own.clone())))
            .hinting("its arguments as an object. In a loop it builds a new list")
            .typed(all_arguments),
        by_field("filter", "Keep the elements of a list that pass a test.", filter)
            .hinting(
                "op is == != < <= > >= contains (text in text, element of a list), exists or missing (null counts as \
                 missing). Where a field may be null, filter by exists first",
            )
            .takes("op", one_of(&[&Op::ALL.map(Op::word)[..], &PRESENCE].concat()), "The test. By default ==.")
            .takes("value", json!({}), "What to compare with.")
            .typed(same_list)
            .objecting(filter_objections),
        of_list("pick", "Take one field, or a few, from each element.", pick)
            .hinting("the values of that field")
            .takes("field", a("string"), "Gives a list of this field's values.")
            .takes("fields", names(), "Gives a list of objects with only these fields.")
            .typed(pick_type)
            .objecting(pick_objections),
        by_field("sort", "Put a list in order.", sort)
            .takes("descending", a("boolean"), "Largest first.")
            .typed(same_list),
        by_field("unique", "Drop the repeats from a list.", unique).typed(same_list),
        by_field("flatten", "Make one list out of several, such as pages.", flatten)
            .hinting("one list of the lists in that field")
            .typed(flatten_type),
        by_field("group", "Group a list by a field, with counts and sums.", group)
            .hinting("[{key, count, items, sum}]")
            .takes("sum", a("string"), "A field to add up in each group.")
            .typed(group_type),
        of_list("count", "Count the elements of a list.", |args| Ok(args.list("list")?.len().into()))
            .gives(a("integer")),
        by_field("sum", "Add up the numbers in a list.", |args| total(&args.column()?)).typed(|typing| {
            let list = typing.list("list");
            Type::Made(number(are_integers(&typing.field(&list, "field"))))
        }),
        Builtin::new("join", "Pair the elements of two lists by key.", Compute(join))
            .hinting("[{left, right}] for equal fields. With keep_unmatched, right is null where left has no partner")
            .needs("left", a("array"), "")
            .needs("right", a("array"), "")
            .needs("field", a("string"), "A field of each element, such as name or owner.name.")
            .takes("right_field", a("string"), "The key's field on the right, if it has another name there.")
            .takes("keep_unmatched", a("boolean"), "Keep elements on the left that have no partner.")
            .typed(join_type),
    ]
}

/// The tests of `filter` that compare with nothing.
const PRESENCE: [&str; 2] = ["exists", "missing"];

fn same_list(typing: &mut Typing<'_>) -> Type {
    let list = typing.list("list");
    typing.field(&list, "field");
    match list.schema["type"] == "array" && list.schema.get("prefixItems").is_none() {
        true => Type::Same(list.schema),
        false => Type::Made(list_of(typing.copy(&list.elements()))),
    }
}

fn filter_objections(args: &Value) -> Vec<Objection> {
    let compares = args.get("op").is_none_or(|op| literal(op).and_then(Op::named).is_some());
    let advice = "has no `value` to compare with. Give one, or set `op` to `exists` or `missing`.";
    let mend = args.get("op").is_none().then(|| ("Keep those that have a value", "op", "exists".into()));
    Vec::from_iter((compares && args.get("value").is_none()).then_some(Objection::Lacks {
        argument: "value",
        advice,
        mend,
    }))
}

fn filter(args: Args<'_>) -> Outcome {
    let (field, word) = (args.option("field")?, args.option("op")?.unwrap_or("=="));
    let test = match Op::named(word) {
        Some(op) => Some((op, args.value("value")?)),
        None if PRESENCE.contains(&word) => None,
        None => return Err(BuiltinError::NoChoice("op", word.into())),
    };
    let mut kept = Vec::new();
    for element in args.elements("list")? {
        let passes = match test {
            Some((op, value)) => {
                let tested = element.field(field)?;
                op.holds(tested.value, value)
                    .ok_or_else(|| tested.should_be(&format!("of a type that suits `{word} {}`", excerpt(value))))?
            }
            None => element.find(field).is_some_and(|found| !found.value.is_null()) == (word == "exists"),
        };
        kept.extend(passes.then(|| element.value.clone()));
    }
    Ok(kept.into())
}

fn pick_objections(args: &Value) -> Vec<Objection> {
    let advice = "needs `field`, for a list of values, or `fields`, for a list of objects.";
    match (args.get("field"), args.get("fields")) {
        (None, None) => vec![Objection::Lacks { argument: "field", advice, mend: None }],
        // A wire may be absent at run time, which leaves its argument out.
        (Some(field), Some(Value::Array(_))) if literal(field).is_some() => {
            vec![Objection::Rivals(["field", "fields"])]
        }
        _ => Vec::new(),
    }
}

fn pick_type(typing: &mut Typing<'_>) -> Type {
    let list = typing.list("list");
    let field = typing.field(&list, "field");
    Type::Made(list_of(match typing.fields(&list, "fields") {
        Some(picked) => record(picked.iter().map(|(name, schema)| (*name, typing.copy(schema), true))),
        None if typing.args.get("fields").is_some() => a("object"),
        None => typing.copy(&field),
    }))
}

fn pick(args: Args<'_>) -> Outcome {
    match (args.option("field")?, args.names("fields")?) {
        (Some(_), None) => Ok(args.column()?.iter().map(|picked| picked.value.clone()).collect()),
        (None, Some(names)) => {
            let narrowed = |element: Element<'_>| {
                let entry = |name: &&str| Ok(((*name).to_owned(), element.field(Some(name))?.value.clone()));
                names.iter().map(entry).collect::<Outcome<Map<_, _>>>()
            };
            args.elements("list")?.into_iter().map(narrowed).collect()
        }
        _ => Err(BuiltinError::FieldOrFields),
    }
}

/// Refuses a mix such as 7 and "7", which would quietly never match.
fn of_one_sort<'a>(keys: impl Iterator<Item = Element<'a>>) -> Outcome<()> {
    let mut keys = keys.filter(|key| !key.value.is_null());
    let Some(first) = keys.next() else { return Ok(()) };
    keys.find(|key| !is_same_sort(first.value, key.value)).map_or(Ok(()), |other| {
        let [first, other] = [first, other].map(|key| (key.place(), excerpt(key.value)));
        Err(BuiltinError::MixedTypes(first, other))
    })
}

fn sort(args: Args<'_>) -> Outcome {
    let (keys, is_descending) = (args.column()?, args.flag("descending")?);
    if let Some(key) = keys.iter().find(|key| key.value.is_array() || key.value.is_object()) {
        return Err(key.should_be("a number, text or a boolean"));
    }
    of_one_sort(keys.iter().copied())?;
    let rank = |key: &Element<'_>| match key.value {
        Value::String(text) => text.to_lowercase().into(),
        Value::Bool(flag) => u8::from(*flag).into(),
        other => other.clone(),
    };
    let mut ranked: Vec<(Value, Element<'_>)> = keys.iter().map(rank).zip(args.elements("list")?).collect();
    ranked.sort_by(|(left, _), (right, _)| match order(left, right) {
        Some(order) if is_descending => order.reverse(),
        Some(order) => order,
        None => left.is_null().cmp(&right.is_null()),
    });
    Ok(ranked.iter().map(|(_, element)| element.value.clone()).collect())
}

fn unique(args: Args<'_>) -> Outcome {
    let mut seen = HashSet::new();
    let keyed = args.column()?.into_iter().zip(args.elements("list")?);
    Ok(keyed.filter(|(key, _)| seen.insert(canonical(key.value))).map(|(_, element)| element.value.clone()).collect())
}

fn flatten_type(typing: &mut Typing<'_>) -> Type {
    let list = typing.list("list");
    let inner = typing.field(&list, "field");
    Type::Made(list_of(typing.copy(&elements_of(inner))))
}

fn flatten(args: Args<'_>) -> Outcome {
    let mut all = Vec::new();
    for inner in args.column()? {
        all.extend_from_slice(inner.value.as_array().ok_or_else(|| inner.should_be("a list"))?);
    }
    Ok(all.into())
}

fn group_type(typing: &mut Typing<'_>) -> Type {
    let list = typing.list("list");
    let key = typing.field(&list, "field");
    let sum = typing.args.get("sum").map(|_| ("sum", number(are_integers(&typing.field(&list, "sum"))), true));
    let head = [("key", typing.copy(&key), true), ("count", number(true), true)];
    let items = ("items", list_of(typing.copy(&list.elements())), true);
    Type::Made(list_of(record(head.into_iter().chain(sum).chain([items]))))
}

fn group(args: Args<'_>) -> Outcome {
    let (summed, mut groups) = (args.option("sum")?, IndexMap::<Value, Vec<Element<'_>>>::new());
    for (key, element) in args.column()?.into_iter().zip(args.elements("list")?) {
        groups.entry(canonical(key.value)).or_default().push(element);
    }
    let row = |(key, members): (Value, Vec<Element<'_>>)| {
        let mut row = json!({"key": key, "count": members.len()});
        if summed.is_some() {
            row["sum"] = total(&members.iter().map(|member| member.field(summed)).collect::<Outcome<Vec<_>>>()?)?;
        }
        row["items"] = members.iter().map(|member| member.value.clone()).collect();
        Ok(row)
    };
    groups.into_iter().map(row).collect()
}

fn join_type(typing: &mut Typing<'_>) -> Type {
    let (left, right) = (typing.list("left"), typing.list("right"));
    typing.field(&left, "field");
    typing.field(&right, if typing.args.get("right_field").is_some() { "right_field" } else { "field" });
    let (left, mut right) = (typing.copy(&left.elements()), typing.copy(&right.elements()));
    if typing.args.get("keep_unmatched").is_some_and(|keeps| *keeps != false) {
        right = json!({"anyOf": [right, a("null")]});
    }
    Type::Made(list_of(record([("left", left, true), ("right", right, true)])))
}

fn join(args: Args<'_>) -> Outcome {
    let (field, keeps_unmatched) = (args.text("field")?, args.flag("keep_unmatched")?);
    let keyed = |list, field| -> Outcome<Vec<(Element<'_>, &Value)>> {
        args.elements(list)?.into_iter().map(|element| Ok((element.field(Some(field))?, element.value))).collect()
    };
    let (left, right) = (keyed("left", field)?, keyed("right", args.option("right_field")?.unwrap_or(field))?);
    of_one_sort(left.iter().chain(&right).map(|(key, _)| *key))?;
    let mut partners = HashMap::<Value, Vec<&Value>>::new();
    for (key, value) in right.iter().filter(|(key, _)| !key.value.is_null()) {
        partners.entry(canonical(key.value)).or_default().push(value);
    }
    let (mut pairs, mut room) = (Vec::new(), Room::default());
    let no_partner: &[&Value] = if keeps_unmatched { &[&Value::Null] } else { &[] };
    for (key, value) in left {
        for partner in partners.get(&canonical(key.value)).map_or(no_partner, Vec::as_slice) {
            let pair = json!({"left": value, "right": partner});
            room.hold(&pair)?;
            pairs.push(pair);
        }
    }
    Ok(pairs.into())
}
