//! How near a plan is to the gold one. Ids, the order of steps and the mapping of the result do not count.

use planwire_document::Step;
use planwire_value::Path;
use serde::Serialize;
use serde_json::{Value, json};

/// Of one kind of fact: how many the plan shares with the gold plan, and how many each has.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Counts {
    pub right: usize,
    pub planned: usize,
    pub gold: usize,
}

impl Counts {
    fn of(planned: &[String], gold: &[String]) -> Self {
        let mut unmatched: Vec<&String> = gold.iter().collect();
        for fact in planned {
            if let Some(place) = unmatched.iter().position(|other| *other == fact) {
                unmatched.swap_remove(place);
            }
        }
        Self { right: gold.len() - unmatched.len(), planned: planned.len(), gold: gold.len() }
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            right: self.right + other.right,
            planned: self.planned + other.planned,
            gold: self.gold + other.gold,
        };
    }

    fn is_exact(self) -> bool {
        self.right == self.planned && self.right == self.gold
    }

    pub fn f1(self) -> f64 {
        ratio(2 * self.right, self.planned + self.gold)
    }

    fn json(self) -> Value {
        json!({"f1": self.f1(), "precision": ratio(self.right, self.planned), "recall": ratio(self.right, self.gold)})
    }
}

/// To three places. Nothing out of nothing is all.
fn ratio(part: usize, whole: usize) -> f64 {
    if whole == 0 { 1.0 } else { (1000.0 * part as f64 / whole as f64).round() / 1000.0 }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Score {
    pub tools: Counts,
    pub wires: Counts,
    pub literals: Counts,
    /// Exactly the gold tools and wires.
    pub right_graph: bool,
    /// Those, and exactly the gold literals.
    pub wholly_right: bool,
}

pub fn score(planned: &[Value], gold: &[Value]) -> Score {
    let (planned, gold) = (facts(planned), facts(gold));
    let [tools, wires, literals] = [0, 1, 2].map(|kind| Counts::of(&planned[kind], &gold[kind]));
    let right_graph = tools.is_exact() && wires.is_exact();
    Score { tools, wires, literals, right_graph, wholly_right: right_graph && literals.is_exact() }
}

/// A plan's tools, wires (from a tool's field to a tool's argument) and literals (a tool's argument and its value).
fn facts(steps: &[Value]) -> [Vec<String>; 3] {
    let steps: Vec<Step> = steps.iter().filter_map(Value::as_object).cloned().map(Step::new).collect();
    let [mut tools, mut wires, mut literals] = [const { Vec::new() }; 3];
    for step in steps.iter().filter(|step| !step.is_output()) {
        tools.push(step.name().to_owned());
        for (name, value) in step.args().as_object().into_iter().flatten().filter(|(_, value)| !value.is_null()) {
            let (place, count) = (Path::arg(name), wires.len());
            for (_, from) in step.references().filter(|(at, _)| at.starts_with(&place)) {
                let giver = steps.iter().find(|giver| giver.id() == from.step).map_or(from.step.as_str(), Step::name);
                wires.push(format!("{giver} {} {} > {} {name}", from.channel.word(), from.path, step.name()));
            }
            if wires.len() == count {
                literals.push(format!("{} {name} = {}", step.name(), folded(value)));
            }
        }
    }
    [tools, wires, literals]
}

/// Without case, outer spaces, the order of keys, or the difference between 1 and 1.0.
fn folded(value: &Value) -> Value {
    match value {
        Value::String(text) => text.trim().to_lowercase().into(),
        Value::Number(number) => number.as_f64().into(),
        Value::Array(items) => items.iter().map(folded).collect(),
        Value::Object(fields) => {
            let mut fields: serde_json::Map<_, _> =
                fields.iter().map(|(name, field)| (name.clone(), folded(field))).collect();
            fields.sort_keys();
            fields.into()
        }
        other => other.clone(),
    }
}

/// Scores summed over tasks, so each F1 is a micro average.
#[derive(Debug, Clone, Default)]
pub struct Totals {
    pub tasks: usize,
    pub tools: Counts,
    pub wires: Counts,
    pub literals: Counts,
    pub right_graphs: usize,
    pub wholly_right: usize,
}

impl Totals {
    pub fn add(&mut self, score: &Score) {
        self.tasks += 1;
        self.tools.add(score.tools);
        self.wires.add(score.wires);
        self.literals.add(score.literals);
        self.right_graphs += usize::from(score.right_graph);
        self.wholly_right += usize::from(score.wholly_right);
    }

    /// A number of tasks, and their share of all.
    pub fn share(count: usize, tasks: usize) -> Value {
        json!({"count": count, "share": ratio(count, tasks)})
    }

    pub fn json(&self) -> Value {
        json!({
            "tasks": self.tasks,
            "tools": self.tools.json(),
            "wires": self.wires.json(),
            "literals": self.literals.json(),
            "right_graph": Self::share(self.right_graphs, self.tasks),
            "wholly_right": Self::share(self.wholly_right, self.tasks),
        })
    }
}
