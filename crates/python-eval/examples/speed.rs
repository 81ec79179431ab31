//! Times filtering, joining and grouping, here and in `python3`. Ours includes converting from JSON values and back.

use std::{borrow::Cow, error::Error, process::Command};

use planwire_python_eval::{Datum, Job, MOST_STEPS, evaluate};
use planwire_python_syntax::tree::Form;
use serde_json::{Value, json};

const CODE: &str = r#"
paid = [o for o in orders if o["status"] == "paid" and o["amount"] > 10]
by_id = {c["id"]: c for c in customers}
joined = [{"id": o["id"], "amount": o["amount"], "city": by_id[o["customer"]]["city"]} for o in paid]
result = {}
for row in joined:
    result[row["city"]] = result.get(row["city"], 0) + row["amount"]
"#;

/// Takes the code and the number of rows, and prints the least of five times, with the sum of the totals.
const CPYTHON: &str = r#"
import json, sys, time
rows, times = int(sys.argv[2]), []
orders = [{"id": n, "customer": n * 7919 % (rows // 10), "status": "paid" if n % 3 else "open", "amount": n % 400 / 4} for n in range(rows)]
customers = [{"id": n, "name": f"Customer {n}", "city": f"City {n % 100}"} for n in range(rows // 10)]
given = json.loads(json.dumps({"orders": orders, "customers": customers}))
for _ in range(5):
    names, start = dict(given), time.process_time()
    exec(sys.argv[1], names)
    times.append(time.process_time() - start)
print(f"{min(times) * 1000:.1f} ms, total {sum(names['result'].values())}")
"#;

/// The thread's own time, which other processes disturb less than they do the clock. Linux updates it on a yield.
fn processor_ms() -> Result<f64, Box<dyn Error>> {
    std::thread::yield_now();
    let counts = std::fs::read_to_string("/proc/thread-self/schedstat")?;
    Ok(counts.split(' ').next().unwrap_or_default().parse::<f64>()? / 1e6)
}

fn main() -> Result<(), Box<dyn Error>> {
    for rows in [100_000_u64, 1_000_000] {
        let order = |n: u64| {
            let status = if n.is_multiple_of(3) { "open" } else { "paid" };
            json!({"id": n, "customer": n * 7919 % (rows / 10), "status": status, "amount": (n % 400) as f64 / 4.0})
        };
        let customer = |n| json!({"id": n, "name": format!("Customer {n}"), "city": format!("City {}", n % 100)});
        let given = [
            ("orders", (0..rows).map(order).collect::<Value>()),
            ("customers", (0..rows / 10).map(customer).collect()),
        ];
        let variables =
            given.into_iter().map(|(name, it)| (name.into(), Datum { plain: Cow::Owned(it), exact: None })).collect();
        let (wanted, optional) = (vec!["result".into()], Vec::new());
        let job = Job {
            kept: Vec::new(),
            code: CODE.into(),
            form: Form::Lines,
            variables,
            wanted,
            optional,
            now_ms: None,
            most_steps: MOST_STEPS,
        };
        let (mut least, mut total) = (f64::MAX, 0.0);
        for _ in 0..5 {
            let start = processor_ms()?;
            let record = evaluate(&job)??;
            least = least.min(processor_ms()? - start);
            total = record["result"].as_object().into_iter().flat_map(|it| it.values()).filter_map(Value::as_f64).sum();
        }
        let theirs = Command::new("python3").args(["-c", CPYTHON, CODE, &rows.to_string()]).output()?;
        print!("{rows} rows: {least:.1} ms, total {total}; CPython {}", String::from_utf8_lossy(&theirs.stdout));
    }
    Ok(())
}
