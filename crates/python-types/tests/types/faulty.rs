//! Each program has one fault. `«` and `»` enclose what is marked, and after ` → ` stands the first fix, if any.

use planwire_python_types::Fault;

use crate::{findings, rows};

fn assert_found(fault: Fault, table: &str) {
    let mut wrong = Vec::new();
    for row in rows(table) {
        let (marked, fix) = row.split_once(" → ").map_or((&*row, None), |(marked, fix)| (marked, Some(fix)));
        let (code, start) = (marked.replace(['«', '»'], ""), marked.find('«').unwrap());
        let span = start..marked.find('»').unwrap() - '«'.len_utf8();
        let found = findings(&code);
        let first_fix = found.first().and_then(|it| it.fixes.first());
        let is_right = matches!(&found[..], [only] if only.fault == fault && only.span == span);
        if !is_right || first_fix.map(|it| &*it.text) != fix {
            wrong.push(format!("{row}\n  {found:?}"));
        } else if let Some(fix) = first_fix {
            let mended = format!("{}{}{}", &code[..fix.span.start], fix.text, &code[fix.span.end..]);
            wrong.extend(findings(&mended).first().map(|left| format!("{mended}\n  is not mended: {left:?}")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn fields_that_are_not_there() {
    assert_found(
        Fault::UnknownField,
        r#"
[i.«titel» for i in issues] → title
[i for i in issues if any(l[«'nam'»] == "bug" for l in i.labels)] → 'name'
issue.get(«"commets"», 0) → "comments"
(issue.milestone or {}).get(«"titel"») → "title"
issue.user.«full_name» → ["full-name"]
issue.«author»
page.«items»
sorted(issues, key=lambda i: i.«createdAt») → created_at
max(issues, key=lambda i: i.comments).«numbr» → number
next(i for i in issues if i.locked).user.«logn» → login
for k, (i, u) in enumerate(zip(issues, users), 1): u.«title»
by = {u.id: u for u in users}⏎for k, v in by.items(): v.«emial» → email
first, *rest = issues[1:]⏎rest[0].«titl» → title
xs = []⏎for i in issues: xs.append(i.user)⏎xs[0].«logins» → login
g = {}⏎for i in issues: g.setdefault(i.state, []).append(i)⏎[x.«titel» for v in g.values() for x in v] → title
g = defaultdict(list)⏎for i in issues: g[i.state].append(i) ¶ g["open"][0].«titel» → title
rows = [{"name": u.login} for u in users] ¶ [r[«"nmae"»] for r in rows] → "name"
rows = [{"name": u.login} for u in users] ¶ [r.get(«"nmae"») for r in rows] → "name"
for u in users: u["rank"] = 1 ¶ [u.rank + u.«idd» for u in users] → id
[{**u, "rank": 1} for u in users][0].«rnak» → rank
def name(u): return u.«logn»⏎[name(i.user) for i in issues] → login
def name(u):⏎ if u.id: return u.«logn»⏎name(issue.user), name(users[0]) → login
list(map(lambda o: o.items[0].«skus», orders)) → sku
xs = issue.assignees or [] ¶ [a.«logn» for a in xs] → login
xs = [i for i in issues if i.milestone] ¶ xs[0].milestone.«titel» → title
last = None⏎for i in issues:⏎ if last: last.«titel»⏎ last = i → title
try: issue.«titel»⏎except ValueError: pass → title
xs = [] ¶ for u in users: xs.append({"id": u.id}) ¶ xs[0].«idd» → id
g = defaultdict(list) ¶ for i in issues: g[i.state].append(i) ¶ g["open"][0].«titel» → title
timezone.«utcc» → utc
issues.«title» → [item.title for item in issues]
issue.labels[«"name"»] → [item["name"] for item in issue.labels]
issues.«length» → len(issues)
issue.user.login.«name» → issue.user.login
issue.created_at.«year» → datetime.fromisoformat(issue.created_at).year
issue.created_at.«strftime»("%Y") → datetime.fromisoformat(issue.created_at)
[o.«id» for o in page] → o
text.«lowr»() → lower
n.«zfill»(4) → str(n)
issues.«push»(1)
text.split().«join»(",")
issue.user.«lower»()
math.«flor»(n) → floor
datetime.«strptim»(text, "%Y") → strptime
when = datetime.now() ¶ when.«yaer» → year
orders[0].customer.«emial» → email
"#,
    );
}

#[test]
fn values_of_the_wrong_type() {
    assert_found(
        Fault::Mismatch,
        r##"
«"#" + issue.number» → str(issue.number)
«orders[0].total + 1» → int(orders[0].total)
«orders[0].total / 2» → int(orders[0].total)
t = 0⏎for o in orders: «t += o.total» → float(o.total)
r = n / 2 ¶ «"half: " + r» → str(r)
«"failed: " + error» → str(error)
«"by " + issue.user»
g = defaultdict(list)⏎for i in issues: g[i.title].append(i)⏎for k in g: «k + 1» → int(k)
«issues + issue»
[o for o in orders if «o.total > 100»] → int(o.total)
«issue.created_at < datetime.now()» → datetime.fromisoformat(issue.created_at)
«date.today() - issue.created_at» → datetime.fromisoformat(issue.created_at).date()
sum(«o.total» for o in orders) → float(o.total)
totals = [o.total for o in orders] ¶ sum(«totals»)
", ".join(«i.number» for i in issues) → str(i.number)
", ".join(«issue.labels»)
f"{«orders[0].total»:,.2f}" → float(orders[0].total)
f"{«issue.created_at»:%Y-%m}" → datetime.fromisoformat(issue.created_at)
"{} {:.1f}".format(n, «text») → float(text)
"%d" % «text» → float(text)
round(«text», 2) → float(text)
range(«n / 2») → int(n / 2)
len(«issue.comments»)
len(«(i for i in issues)») → list((i for i in issues))
for c in «issue.comments»: pass
«issue.number»[0]
«page»[0]
«{1, 2}»[0] → list({1, 2})
issues[«text»] → int(text)
«n»(1)
sorted(«issues»)
sorted(issues, key=lambda i: «i.user»)
{«i.user» for i in issues}
next(«issues»)
«n» in text → str(n)
text.replace("a", «n») → str(n)
«text.replace("a")»
base64.b64encode(«text») → (text).encode()
timedelta(days=«text») → float(text)
for k, v in «Counter(text)»: pass → Counter(text).items()
for «a, b, c» in enumerate(issues): pass
def f(a, b=1): return a⏎«f()»
def f(a): return a⏎«f(1, 2)»
def f(limit=1): return limit⏎f(«limt»=2) → limit
def twice(x): return «x + 1»⏎twice(n), twice(text) → int(x)
«text»[0] = "a"
"##,
    );
}

#[test]
fn values_that_may_be_none() {
    assert_found(
        Fault::MayBeNone,
        r#"
[«u.email».lower() for u in users] → (u.email or "")
«issue.milestone».title → (issue.milestone.title if issue.milestone else None)
for a in «issue.assignees»: pass → (issue.assignees or [])
len(«issue.get("body", "")») → (issue.get("body", "") or "")
sum(«o.fee» for o in orders) → (o.fee or 0)
«orders[0].fee» > 5 → (orders[0].fee or 0)
"a" + «issue.body» → (issue.body or "")
"x" in «issue.body» → (issue.body or "")
f"{«orders[0].fee»:.2f}" → (orders[0].fee or 0)
int(«orders[0].fee») → (orders[0].fee or 0)
sorted(issues, key=lambda i: «i.closed_at») → (i.closed_at or "")
", ".join(«[issue.title, issue.body]»)
if issue.body or n: «issue.body».strip() → (issue.body or "")
if not issue.body: «issue.body».strip() → (issue.body or "")
if issue.milestone: «issue.milestone.due_on».strip() → (issue.milestone.due_on or "")
u = users[0]⏎if u.email:⏎ u = issue.user⏎ «u.email».lower() → (u.email or "")
good = [u for u in users if u.email]⏎[«u.email».lower() for u in users] → (u.email or "")
rows = [{"to": u.email} for u in users] ¶ [«r.to».lower() for r in rows] → (r.to or "")
x = None⏎if n: x = "a"⏎«x».upper() → (x or "")
x = None⏎try: x = int(text)⏎except ValueError: pass⏎«x» + 1 → (x or 0)
def day(s): return s[:10] if s else None⏎«day(issue.body)».upper() → (day(issue.body) or "")
def norm(e): return «e».strip()⏎norm(text), norm(issue.body) → (e or "")
try: float(«issue.body»)⏎except ValueError: pass → (issue.body or "")
xs = issues.sort(key=lambda i: i.number)⏎«xs»[0]
"#,
    );
}

#[test]
fn searches_that_may_find_nothing() {
    assert_found(
        Fault::Unguarded,
        r#"
def day(s): return s[:10] if s else None⏎«day(text)».upper() → (day(text) or "")
«re.search("a", text)».group(0)
«next((i for i in issues), None)».title
«{u.id: u for u in users}.get(n)».login
«orders[0].metadata.get("plan")».lower() → (orders[0].metadata.get("plan") or "")
«issue.get("comments")» + 1 → (issue.get("comments") or 0)
last = None⏎for k, i in enumerate(issues):⏎ if k: i.number - «last»⏎ last = i.number → (last or 0)
"#,
    );
}

#[test]
fn comparisons_that_cannot_hold() {
    assert_found(
        Fault::NeverEqual,
        r#"
issue.state == «"opend"» → "open"
«issue.number == "7"»
«"bug" in issue.labels»
ids = {u.id for u in users} ¶ «orders[0].id in ids»
"#,
    );
}

#[test]
fn messages_say_what_to_do() {
    for (code, message) in [
        ("issue.titel", "`issue` has no field `titel`. Did you mean `title`?"),
        ("issue.labels[0].colour", "`issue.labels[0]` has no field `colour`. It has `id`, `name`."),
        ("issue.body[:9]", "`issue.body` may be `None`. Test it first, or write `(issue.body or \"\")`."),
        ("'#' + n", "`'#'` is text and `n` is an integer, which `+` cannot take together. Write `str(n)`."),
        ("text.lowr()", "`text` is text, and has no method `lowr`. Did you mean `lower`?"),
    ] {
        assert_eq!(findings(code)[0].message, message);
    }
}
