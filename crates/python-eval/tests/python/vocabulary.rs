//! What the checker accepts is there when a plan runs.

use planwire_python_eval::Job;
use planwire_python_syntax::{tree::Form, vocabulary::*};

use super::{job, run};

fn names() -> Vec<String> {
    let methods = [
        ("''", STR_METHODS),
        ("[]", LIST_METHODS),
        ("{}", DICT_METHODS),
        ("{1}", SET_METHODS),
        ("()", TUPLE_METHODS),
        ("b''", BYTES_METHODS),
    ];
    let members =
        MODULES.iter().chain(&methods).flat_map(|(owner, all)| all.iter().map(move |name| format!("{owner}.{name}")));
    GLOBALS.iter().map(|name| name.to_string()).chain(members).collect()
}

#[test]
fn each_listed_name_resolves_and_can_be_kept_for_a_later_step() {
    for name in names() {
        let record =
            run(&job(Form::Lines, &format!("result = {name}"))).unwrap_or_else(|stop| panic!("{name}: {stop}"));
        let code = format!("type(result) == type({name}) if isinstance(result, (int, float, type)) else result");
        let mut later = job(Form::Test, &code);
        later.variables = super::variables(&record);
        assert_eq!(run(&later), Ok((name != "null").into()), "{name}");
    }
}

#[test]
fn each_member_can_be_imported() {
    for (module, members) in MODULES {
        let code = format!("import {module} as whole\nfrom {module} import {}", members.join(", "));
        assert_eq!(run(&job(Form::Lines, &code)).err(), None, "{code}");
    }
}

#[test]
fn the_reference_lists_each_name() {
    let reference = include_str!("../../../../docs/python.md");
    let words: Vec<_> = reference.split('`').skip(1).step_by(2).flat_map(|code| code.split([' ', '.', '('])).collect();
    let missing: Vec<_> =
        names().into_iter().filter(|name| !words.contains(&name.rsplit('.').next().unwrap())).collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn no_function_panics_whatever_it_is_given() {
    const ODD: &str = r"None;-2**63;2**63-1;2**70;0;-1;3;math.nan;1e308;'';'é{%';'a';b'\xff';[[]];(1, 2);{'a': 1};{1};len;datetime.max";
    const OBJECTS: &[(&str, &str)] = &[
        ("'aé b'", "center zfill expandtabs find rsplit replace startswith format translate"),
        ("[1, 2]", "insert pop index"),
        ("datetime.max", "replace astimezone strftime isoformat timestamp isocalendar"),
        ("datetime", "fromtimestamp fromordinal fromisocalendar fromisoformat strptime combine"),
        ("re.compile('(a)?')", "search findall split sub"),
        ("re.match('(a)?', 'é')", "group span expand"),
        ("io.StringIO('é')", "seek write"),
    ];
    let methods = OBJECTS.iter().flat_map(|(owner, all)| all.split(' ').map(move |name| format!("{owner}.{name}")));
    let operators = "+ - * / // % ** << >> & | < in".split(' ').map(|sign| format!("(lambda a, b, c=0: a {sign} b)"));
    let (odd, mut rng, mut values) = (ODD.split(';').collect::<Vec<_>>(), fastrand::Rng::with_seed(0), 0);
    let rounds = std::env::var("PLANWIRE_FUZZ").map_or(1, |text| text.parse().unwrap()) * 20;
    for name in names().into_iter().chain(methods).chain(operators).chain(["(lambda a, b, c: a[b::c])".into()]) {
        for _ in 0..rounds {
            let arguments: Vec<_> = (0..rng.usize(1..4)).map(|_| odd[rng.usize(..odd.len())]).collect();
            let code = format!("result = {name}({})", arguments.join(", "));
            let outcome = std::panic::catch_unwind(|| run(&Job { most_steps: 100_000, ..job(Form::Lines, &code) }));
            values += usize::from(outcome.unwrap_or_else(|_| panic!("{code}")).is_ok());
        }
    }
    assert!(values > rounds * 10, "only {values} calls gave a value");
}
