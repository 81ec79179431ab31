//! Sound workflows of every kind: the examples, and seeded ones in format 1 and in Python.

use fastrand::Rng;
use planwire_engine::{Document, Edit};
use serde_json::{Value, json};

use super::{documents::examples, pick};
use crate::programs::{generator, over, plan};
use crate::support::{document, help_desk};

/// Lines over the tools of the help desk. Each needs only the first.
const LINES: [&str; 11] = [
    "found = orders(customer=input.customer)\nrows = found.rows\n",
    "for row in rows:\n    if row.state == 'open':\n        mail(to=input.customer, order=row.id, text=f\"{row.total + 1}\")\n",
    "best = max(rows, key=lambda row: row['total'])\nmail(to='desk', order=best.id * 2)\n",
    "ids = []\nfor place, row in enumerate(sorted(rows, key=lambda it: it.id)):\n    ids.append(row.id + place)\nmail(to=str(ids))\n",
    "if input.tone in ('warm',):\n    mail(to=input.message.upper())\nelse:\n    mail(to='nobody')\n",
    "def worth(one):\n    return one.total * 2\nmail(to=str(sum(worth(each) for each in rows)))\n",
    "kept = []\nfor row in rows:\n    again = orders(customer=str(row.id))\n    kept.append({'first': again.rows[0]})\nmail(to=str([it['first'].state for it in kept]))\n",
    "by_id = {row.id: row for row in rows}\nmail(to=str([it.total for it in by_id.values() if it.state != 'sent']))\n",
    "try:\n    more = orders(customer='bo')\n    mail(to=str(len(more.rows)))\nexcept Exception:\n    mail(to='failed')\n",
    "pairs = [orders(customer=row.state, _step={'paired': True}) for row in found.rows]\nmail(to=str([(it.item.id, it.output.rows[0].id) for it in pairs if it.output]))\n",
    "if not rows:\n    return {'kind': 'question'}\n",
];

pub fn any(random: &mut Rng) -> Document {
    match random.u8(..7) {
        0 | 1 => document(random.choice(examples()).unwrap()),
        2 => help_desk(),
        3 => plan(&generator::plan(random.u64(..))),
        4 => wired(random),
        _ => python(random),
    }
}

pub fn python(random: &mut Rng) -> Document {
    let mut lines = LINES[1..].to_vec();
    random.shuffle(&mut lines);
    let result = "result = {'kind': 'refund' if rows else 'question', 'count': len(rows)}\nreturn result\n";
    let mut catalog = help_desk();
    let edits = vec![Edit::ReplaceSteps { steps: Vec::new() }, Edit::SetField { key: "tests".into(), value: None }];
    catalog.apply(&Edit::Batch { edits }).unwrap();
    over(&catalog, &[LINES[0], &lines[..random.usize(1..5)].concat(), result].concat())
}

/// Numbered namesakes, each read by later ones in arguments, guards, loops and `after`.
fn wired(random: &mut Rng) -> Document {
    let mut steps = Vec::new();
    let ids = ["orders", "orders_2", "orders_3"];
    steps.extend(ids.map(|id| json!({"id": id, "name": "orders", "pages": "one", "args": {"customer": id}})));
    for number in 1..random.usize(3..6) {
        let mut rows = || format!("source: {}.output.rows", pick(random, &ids));
        let (list, first) = (rows(), format!("{}[0]", rows()));
        let mut step = json!({"id": format!("mail_{number}"), "name": "mail", "args": {"to": "desk"}});
        let keys: [(&str, Value); 5] = [
            ("args", json!({"to": format!("{first}.state"), "order": format!("{first}.id")})),
            ("when", json!({"left": format!("{first}.state"), "op": "==", "right": "open"})),
            ("unless", json!({"left": 9, "op": "<", "right": format!("{list}[1].total")})),
            ("for_each", list.into()),
            ("after", json!([pick(random, &ids)])),
        ];
        keys.into_iter().filter(|_| random.bool()).for_each(|(key, value)| step[key] = value);
        steps.push(step);
    }
    steps.push(
        json!({"name": "output_model", "args": {"kind": "refund", "count": "source: orders_2.output.rows[0].id"}}),
    );
    let mut wired = help_desk();
    wired
        .apply(&Edit::Batch {
            edits: vec![Edit::ReplaceSteps { steps }, Edit::SetField { key: "tests".into(), value: None }],
        })
        .unwrap();
    wired
}
