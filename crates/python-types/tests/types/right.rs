//! Programs of which nothing may be said.

use crate::{findings, rows};

fn assert_silent(table: &str) {
    let alarms = rows(table).filter_map(|code| Some(format!("{code}\n  {}", findings(&code).first()?.message)));
    let alarms: Vec<_> = alarms.collect();
    assert!(alarms.is_empty(), "{}", alarms.join("\n"));
}

#[test]
fn tests_rule_out_none() {
    assert_silent(
        r#"
[u.email.lower() for u in users if u.email]
[u["email"].lower() for u in users if u.get("email") is not None]
[i.milestone.due_on[:4] for i in issues if i.milestone and i.milestone.due_on]
issue.milestone.title if issue.milestone != None else ""
not issue.body or issue.body.strip()
(issue.body and issue.body.strip() or "").lower()
for u in users:⏎ if u.email is None or u.id < 0: continue⏎ u.email.lower()
if not issue.body: raise ValueError("empty")⏎issue.body.strip()
assert issue.milestone, "none"⏎issue.milestone.title
if issue.body == "a" or issue.body in ("b", "c"): issue.body.upper()
if issue.body not in (None, ""): issue.body.upper()
if None not in (issue.body, issue.closed_at): issue.body + issue.closed_at
if all([issue.body, issue.closed_at]): issue.body + issue.closed_at
if isinstance(issue.body, str): issue.body.upper()
if (issue.body or "").strip(): issue.body.upper()
if len(issue.assignees or []) > 0: issue.assignees[0].login
if (issue.milestone or {}).get("title") == "v1": issue.milestone.due_on
has = issue.body is not None and n > 1⏎if has: issue.body.upper()
m = issue.milestone⏎if m is not None: issue.milestone.title
m = issue.milestone⏎if issue.milestone: m.title
body = issue.body⏎if body is None: body = ""⏎body.upper()
def ok(u): return bool(u.email)⏎[u.email.lower() for u in users if ok(u)]
def ok(u): return bool(u.email) ¶ good = [u for u in users if ok(u)] ¶ good[0].email.lower()
def norm(e):⏎ if not e: return ""⏎ return e.strip()⏎[norm(u.email) for u in users]
[u.email.lower() for u in filter(lambda u: u.email, users)]
", ".join(filter(None, [issue.body, issue.title]))
", ".join(x for x in (issue.body, issue.title) if x)
if all(u.email for u in users): [u.email.lower() for u in users]
es = {u.email for u in users}⏎sorted(es - {None}), sorted(es & {"a"}), sorted(es.difference([None]))⏎es.discard(None)⏎sorted(es)
[i.body.lower() for i in issues if re.search("a", i.body or "")]
[i.body.lower() for i in issues if any(w in (i.body or "") for w in text)]
es = [u.email for u in users]⏎if None not in es: min(es)
ok = [p for p in [(u.id, u.email) for u in users] if p[-1]]⏎[e.lower() for k, e in ok]
def need(x): assert x is not None⏎need(issue.body)⏎issue.body.lower()
bad = [u for u in users if not u.email]⏎if bad: raise ValueError("bad")⏎users[0].email.lower()
for u in users:⏎ if all(u.get(k) for k in ("email", "login")): u.email.lower()
good = [u for u in users if u.email] ¶ sorted(good, key=lambda u: u.email.lower())
good = []⏎for i in issues:⏎ if i.milestone and i.milestone.due_on: good.append(i) ¶ good[0].milestone.due_on[:4]
by = {u.email.lower(): u for u in users if u.email} ¶ [u.email.upper() for u in by.values()]
by = {u.id: u for u in users}⏎if by.get(n) and by[n].email: by.get(n).email.lower()
by = {u.id: u for u in users}⏎if n in by: by.get(n).login
m = re.search("a", text)⏎x = m.group(1) if m else None
m = re.search("a", text) ¶ m.group(1).lower()
x = None⏎while x is None: x = issue.body⏎x.upper()
x = None⏎while True:⏎ x = issue.body⏎ if x: break⏎x.upper()
best = None⏎for i in issues:⏎ if best is None or i.comments > best.comments: best = i
try: issue.milestone.title + issue.nothing⏎except Exception: pass
try: float(issue.body)⏎except (TypeError, ValueError) as e: f"{e} {e.status + 1}"
f"{issue.body} {issue.body!s:>9}" + "%s" % issue.body + str(issue.body)
issue.comments + 1, issue.parent.parent.title, users[0].get("login").lower(), issue.get("title").lower()
sorted(issues, key=lambda i: (i.closed_at is None, i.closed_at))
row = [issue.number, issue.body]⏎row[0] + 1 ¶ row[0] + 1
for k, e in [(u.id, u.email) for u in users]: k + 1
"#,
    );
}

#[test]
fn changes_show_under_every_name() {
    assert_silent(
        r#"
for o in orders: o["net"] = float(o.total)⏎sum(o.net for o in orders)
for o in orders: o["total"] = float(o.total)⏎sum(o.total for o in orders) ¶ orders[0].total + 1
for u in users:⏎ if u.email is None: u["email"] = ""⏎[u.email.lower() for u in users]
for u in [u for u in users if u.id]: u.rank = 1 ¶ users[0].rank
a = {"x": 1}⏎b = a⏎b["y"] = 2⏎a.y
def tag(r): r["tag"] = "a"⏎tag(issue)⏎issue.tag.upper()
s = {"a": 1}⏎def note(): s["b"] = 2 ¶ note()⏎s.b
s = {"a": 1}⏎raw(s)⏎s.b
s = {"a": 1}⏎bag.append(s)⏎bag[0]["b"] = 1⏎s.b
s = {"a": 1}⏎s.update(b=2)⏎s.update({"c": 3})⏎s |= {"d": 4}⏎s.setdefault("e", 5)⏎s.b + s.c + s.d + s.e
s = {"a": 1}⏎s[text] = "x"⏎s.b.upper(), s.a.upper()
s = {"last": None}⏎s["last"] = 1⏎s.last + 1
s = {"n": 0}⏎for i in issues:⏎ if s.n: s.prev.upper()⏎ s["prev"] = i.title
xs = [None] * n⏎for k in range(n): xs[k] = k⏎sum(xs)
xs = ["a"]⏎add = xs.append⏎add(1)⏎xs[-1] + 1
xs = ["a"]⏎ys = xs⏎ys += (1, 2)⏎xs[-1] + 1
g = {}⏎for i in issues:⏎ if i.state not in g: g[i.state] = {"n": 0, "all": []}⏎ g[i.state]["n"] += 1⏎ g[i.state].all.append(i)
c = {}⏎for i in issues: c[i.user.id] = c.get(i.user.id, 0) + 1 ¶ [k + v for k, v in c.items()], c[1], max(c, key=c.get) + 1
bag.append({"a": 1})⏎bag[0].b
xs = []⏎raw(xs) ¶ xs.append(1)⏎xs[0].upper()
d = {} ¶ d[text] = raw ¶ d.a.b, [k.upper() for k in d]
c = {} ¶ c[1] = 2 ¶ c[1] + 1
{**issue, "body": issue.body or ""}.body.upper()
dict(issue, extra=1).extra + (issue | {"more": 1}).more + issue.copy().number
prices = {"small": 1}⏎prices.get("large", 0) ¶ prices.get("large"), prices.get(text, 0) + 1
if "pull_request" in issue: issue["pull_request"].url
x = "1"⏎x = int(x)⏎x + 1
x = 0⏎for i in issues:⏎ if x: x.upper()⏎ x = i.title
node = issue⏎while node.parent: node = node.parent⏎node.title
"#,
    );
}

#[test]
fn what_python_takes_is_taken() {
    assert_silent(
        r#"
raw.a.b[0](1) + 1, "a" + raw, len(raw), [x.y for x in raw], raw.get("a").lower(), undefined.x, error.status + 1
[x.sku for o in orders for x in o.items], [k.upper() for k, v in orders[0].items()], orders[0].metadata.anything.lower()
c = orders[0].customer⏎c.lower() if isinstance(c, str) else c.login
text.name if isinstance(text, dict) else text, issue.title.name if type(issue.title) is dict else 1
issue.title.name if isinstance(issue.title, dict) else 1
def show(x, kind):⏎ if kind == "issue": return x.title⏎ return x.login⏎show(issue, "issue"), show(users[0], "user")
def total(xs, start=None): return sum(xs) + (start or 0)⏎total([1]), total(start=1, xs=[2]), total(*raw)
k = 1⏎def f(): return k + 1⏎def g(k): return f()⏎g("a"), [f() for k in text]
def adder(k): return lambda x: x + k⏎adder(1)(2), adder("a")("b")
f = lambda x: f(x)⏎f(1)
date = issue.created_at⏎date[:10].split("-")
a = {u.id for u in users}⏎b = set(range(3)) ¶ sorted(a - b | a & b), a <= b, a.union([1]), len(a)
a = {u.id: u for u in users}⏎keys = a.keys() ¶ keys - {1}, a.keys() & [1], len(a.values())
when = datetime.fromisoformat(text)⏎span = timedelta(days=n) ¶ (when - span).year + (when - when).days, f"{when:%d}", span / 2
from datetime import datetime as dt, timezone⏎dt.now(timezone.utc).date() > date.today(), datetime.datetime.now(datetime.UTC)
import datetime as d⏎d.date(2020, 1, n).isoformat() + d.datetime.strptime(text, "%Y").astimezone(ZoneInfo("UTC")).strftime("%H")
c = Counter(l.name for i in issues for l in i.labels) ¶ [k.upper() * v for k, v in c.most_common(3)], c["bug"] + 1, c - c
d = defaultdict(lambda: {"n": 0})⏎d[1]["n"] += 1.5⏎d["x"]["m"] = 1 ¶ d[2].m + d[2].n
"-" * n + text[::-1] + text[n:None] + f"{n:03d} {orders[0].rate:.1%} {text:>{n}} {n:,}" + "%d %s" % (n, text)
sum(i.locked for i in issues) + sum([[1]], [])[0] + -True + round(n / 2) + abs(n) ** 2 + divmod(n, 2)[0]
issues[n // 2], issues[int(n / 2)], issues[round(orders[0].rate)], issues[-1], range(n)[1:], issues[orders[0].rate]
sorted(text.split(), key=str.lower, reverse=True), list(map(str.strip, text.split(","))), min(n, 1.5), max([], default=0)
list(map(int, re.findall(r"\d+", text)))[0] + 1, [a + b for a, b in re.findall("(a)(b)", text)], re.compile("a", re.I | re.M).sub("", text)
re.sub("a", lambda m: m.group(0).upper(), text), text.split(None, 1), text.startswith(("a", "b")), text.partition(":")[2].strip()
json.loads(base64.b64decode(text).decode()).a, base64.b64encode(json.dumps(issue, indent=2).encode()).decode() + "a"
out = io.StringIO()⏎w = csv.writer(out)⏎w.writerow([1])⏎out.getvalue().strip(), [r["a"] for r in csv.DictReader(io.StringIO(text))]
dict(zip(text, issues))["a"].title, dict([(1, "a")])[1].upper(), list(dict.fromkeys(text))[0].upper(), list(zip(*raw))
a, b = text.split(",")⏎(c, d), *e = [(1, "a")]⏎for x, y in ["ab"]: x + y
for (a, b), v in {(1, 2): 3}.items(): a + b + v⏎for a, b in {(1, 2): 3}: a + b
type(error).__name__ + str(error), isinstance(n, (int, float)), issue.state == "open", n == 1.0, issue.body == None
"#,
    );
}
