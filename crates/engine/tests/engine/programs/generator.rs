//! Seeded plans that mix calls with branches, loops, `try`, early exits, and values that JSON cannot hold.

use fastrand::Rng;

const OPENING: &str = "a = 1\nb = 2\nxs = [3, 4]\nseen = set()\nd = {}\nr = get(n=1)\n";
const RESULT: &str = r#"{"a": a, "b": b, "xs": xs, "seen": sorted(seen), "d": [list(p) for p in d.items()], "r": r.n}"#;

pub fn plan(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), text: OPENING.to_owned(), items: Vec::new() };
    writer.block(0);
    writer.block(0);
    format!("{}return {RESULT}\n", writer.text)
}

struct Writer {
    random: Rng,
    text: String,
    /// The variables of the loops around the present line.
    items: Vec<String>,
}

impl Writer {
    fn number(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth > 1 { 6 } else { 13 }) {
            0 => self.random.u8(..15).to_string(),
            1 => "a".into(),
            2 => "b".into(),
            3 => "r.n".into(),
            4 | 5 => self.random.choice(&self.items).cloned().unwrap_or("len(xs)".into()),
            6 | 7 => format!("({} + {})", self.number(depth + 1), self.number(depth + 1)),
            8 => format!("get(n={}).n", self.number(depth + 1)),
            9 => format!("({} if {} else {})", self.number(depth + 1), self.test(depth + 1), self.number(depth + 1)),
            10 => format!("(20 // {})", self.number(depth + 1)),
            11 => format!("sum(get(n=a + k).n for k in [1, {}] if k != 3)", self.number(2)),
            _ => format!("d.get({}, 5)", self.number(depth + 1)),
        }
    }

    fn test(&mut self, depth: usize) -> String {
        match self.random.usize(..5) {
            0 => format!("{} in seen", self.number(depth + 1)),
            1 => format!("({} % 2 and {} > 3)", self.number(depth + 1), self.number(depth)),
            2 => format!("({} > 6 or {} < 4)", self.number(depth + 1), self.number(depth)),
            _ => format!("{} % 3 == 1", self.number(depth + 1)),
        }
    }

    fn row(&mut self, depth: usize, row: &str) {
        self.text += &format!("{}{row}\n", "    ".repeat(depth));
    }

    fn opens(&mut self, depth: usize, header: &str) {
        self.row(depth, header);
        self.block(depth + 1);
    }

    fn block(&mut self, depth: usize) {
        (0..self.random.usize(1..4)).for_each(|_| self.statement(depth));
    }

    fn statement(&mut self, depth: usize) {
        let (number, name) = (self.number(0), if self.random.bool() { "a" } else { "b" });
        match self.random.usize(..if depth < 3 { 19 } else { 12 }) {
            0 => self.row(depth, &format!("{name} = {number}")),
            1 => self.row(depth, &format!("{name} += {number}  # more")),
            2 | 3 => self.row(depth, &format!("xs.append({number})")),
            4 => self.row(depth, &format!("seen.add({number})")),
            5 => self.row(depth, &format!("d[{name}] = {number}")),
            6 => self.row(depth, &format!("r = get(n={number})")),
            7 => self.row(depth, &format!("r = put(n={number})")),
            8 | 9 => self.row(depth, &format!("put(n={number})")),
            10 | 11 => {
                let exits = ["continue", "break", &format!("return {RESULT}"), "return"];
                let exit = exits[self.random.usize(if self.items.is_empty() { 2 } else { 0 }..4)].to_owned();
                let test = self.test(0);
                self.row(depth, &format!("if {test}:"));
                self.row(depth + 1, &exit);
            }
            12..=14 => {
                let (test, other) = (self.test(0), self.number(2));
                self.opens(depth, &format!("if {test}:"));
                self.random.bool().then(|| self.opens(depth, &format!("elif {other} > 3:")));
                self.random.bool().then(|| self.opens(depth, "else:"));
            }
            15 | 16 => {
                let item = format!("i{}", self.items.len());
                let list =
                    *self.random.choice(&["range(1, 4)", "[2, 7, 5]", "sorted(seen)[:3]", "xs[:2]", "[]"]).unwrap();
                self.items.push(item.clone());
                self.opens(depth, &format!("for {item} in {list}:"));
                self.items.pop();
            }
            _ => {
                self.opens(depth, "try:");
                self.opens(depth, "except Exception:");
                (self.random.u8(..4) == 0).then(|| self.opens(depth, "else:"));
            }
        }
    }
}
