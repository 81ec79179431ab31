//! Seeded programs and data. None depends on the order of a set, on the clock, or on an optional field.

use fastrand::Rng;
use serde_json::{Value, json};

/// Lines that read `input` and leave their answer in `result`, and that input.
pub fn program(seed: u64) -> (String, Value) {
    let mut maker = Maker { rng: Rng::with_seed(seed), scope: Vec::new() };
    let mut code = String::new();
    for (name, kind) in [("n", "int"), ("t", "str"), ("xs", "ints"), ("d", "dict")] {
        code += &format!("{name} = {}\n", maker.make(kind, 0));
        maker.scope.push((name.into(), kind.into()));
    }
    code += "out = []\n";
    for _ in 0..maker.rng.usize(1..4) {
        code += &(maker.make("line", 4) + "\n");
    }
    let rng = &mut maker.rng;
    let rows: Vec<_> = (0..rng.usize(1..6)).map(|_| row(rng)).collect();
    let input = json!({"count": rng.i64(-3..20), "ratio": float(rng), "text": text(rng), "rows": rows});
    (code + "result = [out, n, t, xs, d]\n", input)
}

fn row(rng: &mut Rng) -> Value {
    let tags: Vec<_> = (0..rng.usize(..3)).map(|_| pick(rng, "bug ¦ urgent ¦ Docs")).collect();
    let (id, note) = (if rng.u8(..8) == 0 { rng.u64(..) } else { rng.u64(..9) }, rng.bool().then(|| text(rng)));
    json!({"id": id, "name": text(rng), "price": float(rng), "paid": rng.bool(), "tags": tags, "note": note})
}

fn float(rng: &mut Rng) -> f64 {
    match rng.u8(..8) {
        0 => Some(f64::from_bits(rng.u64(..))).filter(|float| float.is_finite()).unwrap_or(-0.0),
        1 => (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-8..20)),
        2 => f64::from(rng.i32(-40..40)) / 8.0,
        _ => f64::from(rng.i32(-2000..200_000)) / [1.0, 10.0, 100.0, 1000.0][rng.usize(..4)],
    }
}

fn text(rng: &mut Rng) -> String {
    const PARTS: &str = "a¦b¦ab¦aa¦B¦Ann¦bob¦ ¦ ¦  ¦,¦,¦.¦-¦_¦@¦1¦23¦0¦4.5¦\n¦\t¦\r\n¦'¦\"¦\\¦é¦É¦ß¦Σ¦日本¦😀¦\u{a0}¦e\u{301}¦٣¦$1,299.00";
    (0..rng.usize(..7)).map(|_| rng.choice(PARTS.split('¦').collect::<Vec<_>>()).unwrap_or_default()).collect()
}

fn pick(rng: &mut Rng, choices: &'static str) -> &'static str {
    rng.choice(choices.split('¦').collect::<Vec<_>>()).unwrap_or_default().trim()
}

struct Maker {
    rng: Rng,
    /// Each variable with its kind.
    scope: Vec<(String, String)>,
}

impl Maker {
    fn make(&mut self, kind: &str, depth: usize) -> String {
        let named: Vec<_> = self.scope.iter().filter(|it| it.1 == kind).map(|it| it.0.clone()).collect();
        let is_leaf = depth == 0 || self.rng.u8(..5) == 0;
        match kind {
            _ if is_leaf && !named.is_empty() && self.rng.bool() => return self.rng.choice(named).unwrap_or_default(),
            "TEXT" => return Value::from(text(&mut self.rng)).to_string(),
            "FLOAT" => return format!("({:?})", float(&mut self.rng)),
            "INT" => return format!("({})", self.rng.i64(..) >> self.rng.u32(..64)),
            "SMALL" => return format!("({})", self.rng.i32(-4..9)),
            "DIGIT" => return self.rng.u8(..10).to_string(),
            _ => {}
        }
        let (_, leaves, branches) =
            GRAMMAR.iter().find(|rule| rule.0 == kind).unwrap_or_else(|| panic!("no rule `{kind}`"));
        let is_leaf = branches.is_empty() || (is_leaf && !leaves.is_empty());
        let mut rest = pick(&mut self.rng, if is_leaf { leaves } else { branches });
        let mut out = String::new();
        while let Some((before, (hole, after))) = rest.split_once('«').and_then(|(a, b)| Some((a, b.split_once('»')?)))
        {
            let (mut words, known) = (hole.split(' '), self.scope.len());
            let inner = words.next().unwrap_or_default();
            self.scope.extend(words.filter_map(|it| it.split_once('=')).map(|(name, kind)| (name.into(), kind.into())));
            let made = self.make(inner, depth.saturating_sub(1));
            self.scope.truncate(known);
            // A block's further lines are indented as its first is.
            let indent =
                before.rsplit('⏎').next().filter(|it| inner == "line" && it.trim().is_empty()).unwrap_or_default();
            out += &(before.replace('⏎', "\n") + &made.replace('\n', &format!("\n{indent}")));
            rest = after;
        }
        out + &rest.replace('⏎', "\n")
    }
}

/// Each kind with its leaves and its branches. `¦` parts the choices, `⏎` ends a line, and `«kind name=kind»` is a hole
/// with a variable in scope.
#[rustfmt::skip]
const GRAMMAR: &[(&str, &str, &str)] = &[
    ("line", "out.append(«any») ¦ n += «SMALL» ¦ xs.append(«SMALL»)",
     "out.append(«any») ¦ out.append(«any») ¦ out.append(«any») ¦ out += [«any», «any»] ¦ n = «int» ¦ n «op»= «int» ¦ t += «str» ¦
      try:⏎    out.append(«any»)⏎except Exception as e:⏎    out.append(type(e).__name__) ¦
      try:⏎    out.append(«any» «op» «any»)⏎except Exception as e:⏎    out.append(type(e).__name__) ¦
      try:⏎    out.append(«any» «cmp» «any»)⏎except TypeError:⏎    out.append(None) ¦
      try:⏎    «line»⏎except (ValueError, LookupError, ArithmeticError):⏎    «line»⏎else:⏎    «line» ¦
      if «bool»:⏎    «line»⏎elif «any»:⏎    «line»⏎else:⏎    «line» ¦ for r in «rows»:⏎    «line r=row» ¦
      for i, w in enumerate(«strs»[:4], «SMALL»):⏎    if «bool i=int w=str»:⏎        continue⏎    «line i=int w=str» ¦
      for i in «ints»[:5]:⏎    «line i=int»⏎    if «bool i=int»:⏎        break ¦ while len(xs) > 2:⏎    n += xs.pop(«index») ¦
      def f(a, b=«SMALL»):⏎    if «bool a=str»:⏎        return «any b=int»⏎    return «any a=str b=int»⏎out.append([f(«str»), f(b=«int», a=«str»)]) ¦
      n, *xs = «ints» + [«int»] ¦ n, t = «int», «str» ¦ d[«str»] = «int» ¦ d.total = d.get('total', 0) + «int» ¦ d.pop(«str», None) ¦
      d.update(«dict», z=«int») ¦ d.setdefault(«str», «int») ¦ xs.insert(«SMALL», «int») ¦ xs.extend(«ints») ¦ xs.reverse() ¦
      xs.sort(key=lambda x: «int x=int», reverse=«bool») ¦ xs[«bound»:«bound»] = «ints» ¦ del xs[«slice»] ¦
      g = defaultdict(list)⏎for r in «rows»:⏎    g[«key r=row»].append(«int r=row»)⏎out.append(list(g.items())) ¦
      d = {str(i): i for i in range(«DIGIT» * 3)}⏎for i in «ints» + list(range(«DIGIT», 30, «DIGIT» + 1)):⏎    if d.pop(str(i), None) is None:⏎        d[str(i % 7)] = i ¦
      s = io.StringIO()⏎csv.writer(s, quoting=csv.«quoting»).writerows([«strs», [«float», None, «str»]])⏎out.append([s.getvalue(), list(csv.reader(io.StringIO(s.getvalue())))])"),
    ("any", "«int» ¦ «str» ¦ «float» ¦ None",
     "«int» ¦ «int» ¦ «float» ¦ «float» ¦ «str» ¦ «str» ¦ «str» ¦ «bool» ¦ «ints» ¦ «strs» ¦ «dict» ¦ «rows» ¦ «row».note ¦ [«any», «any»] ¦
      («any», «any») ¦ («any» or «any») ¦ («any» and «any») ¦ divmod(«number», «number») ¦ list(zip(«ints», «strs»)) ¦ «found» ¦ «found» ¦
      «formatted» ¦ «formatted» ¦ «dated» ¦ «dated» ¦ Counter(«strs»).most_common(«DIGIT») ¦ json.loads(json.dumps(«any»)) ¦ json.loads(«json») ¦
      list((Counter(«str») «setop» Counter(«str»)).items()) ¦ «str».partition(«part») ¦ «str».rpartition(«part») ¦
      list(csv.reader(«str».splitlines(True))) ¦ list(csv.DictReader(io.StringIO(«str» + «str», newline=''))) ¦
      base64.b64decode(«str».encode() + b'==').hex()"),
    ("key", "«int» ¦ «str»", "«int» ¦ «str» ¦ «bool» ¦ «float» ¦ («key», «key»)"),
    ("number", "«int» ¦ «float»", "«int» ¦ «float» ¦ «float» ¦ «bool»"),
    ("int", "«SMALL» ¦ «SMALL» ¦ «INT» ¦ input.count ¦ input.rows[0].id",
     "(«int» «op» «int») ¦ («int» «op» «int») ¦ («int» ** «DIGIT») ¦ («int» << «DIGIT» * 11) ¦ («int» >> «DIGIT») ¦ (-«int») ¦ (~«int») ¦
      abs(«int») ¦ len(«str») ¦ len(«rows») ¦ sum(«ints») ¦ max(«ints», default=«int») ¦ min(«int», «int») ¦ round(«float») ¦ int(«float») ¦
      round(«int», «SMALL») ¦ math.floor(«float») ¦ math.ceil(«float») ¦ math.gcd(«int», «int») ¦ «str».find(«part», «bound», «bound») ¦
      «str».rfind(«part», «bound») ¦ «str».count(«part») ¦ «row».id ¦ «dict».get(«str», «int») ¦ («ints» + [0])[«index»] ¦ int(str(«int»)) ¦
      («int» if «bool» else «int») ¦ sum(1 for r in «rows» if «bool r=row») ¦ next((x for x in «ints» if «bool x=int»), «int») ¦
      (lambda x, y=«int»: «int x=int y=int»)(«int») ¦ int(«numeral») ¦ pow(«int», «DIGIT», «int») ¦ «delta».days"),
    ("float", "«FLOAT» ¦ «FLOAT» ¦ input.ratio ¦ input.rows[-1].price",
     "(«float» «sign» «number») ¦ («number» «sign» «float») ¦ («int» / «int») ¦ round(«float», «SMALL») ¦ round(«float», 2) ¦ float(«int») ¦
      abs(«float») ¦ (-«float») ¦ «row».price ¦ float(sum(r.price for r in «rows»)) ¦ math.sqrt(abs(«number»)) ¦ («float» ** «SMALL») ¦
      float(repr(«float»)) ¦ max(«float», «float») ¦ math.fsum([«float», «float», «float»]) ¦ float(«numeral») ¦ «delta».total_seconds() ¦
      math.log(abs(«float») + 1) ¦ «moment».timestamp()"),
    ("bool", "True ¦ False ¦ input.rows[0].paid",
     "(«number» «cmp» «number») ¦ («int» «cmp» «int» «cmp» «float») ¦ («str» «cmp» «str») ¦ («ints» «cmp» «ints») ¦ («set» «cmp» «set») ¦
      («any» == «any») ¦ (not «any») ¦ («bool» and «bool») ¦ («bool» or «bool») ¦ («part» in «str») ¦ («int» not in «ints») ¦ («str» in «dict») ¦
      («row».note is None) ¦ «str».«test»() ¦ «str».startswith((«part», «part»), «bound») ¦ «str».endswith(«part») ¦
      any(«bool x=int» for x in «ints») ¦ all(«bool w=str» for w in «strs») ¦ isinstance(«any», (int, list)) ¦ («moment» «cmp» «moment»)"),
    ("str", "«TEXT» ¦ «TEXT» ¦ input.text ¦ input.rows[0].name",
     "(«str» + «str») ¦ («str» * «SMALL») ¦ «str»[«slice»] ¦ «str».«recase»() ¦ «str».«recase»() ¦ «str».«strip»(«part») ¦ «str».«strip»() ¦
      «str».replace(«part», «part», «SMALL») ¦ «part».join(«strs») ¦ str(«any») ¦ repr(«any») ¦ «str».«pad»(«DIGIT», '*') ¦ «str».zfill(«DIGIT») ¦
      «row».name ¦ («row».note or «str») ¦ «formatted» ¦ «str».removeprefix(«part») ¦ hex(«int») ¦ («str» + 'x')[«index»] ¦
      json.dumps(«any», indent=«indent», ensure_ascii=«bool») ¦ json.dumps(«dict», sort_keys=True, separators=(',', ':')) ¦
      base64.urlsafe_b64encode(«str».encode()).decode() ¦ «str».encode()[«slice»].decode('utf-8', 'replace') ¦ repr(«str».encode().upper().split()) ¦
      re.sub(r'«regex»', «replacement», «str», flags=«flags») ¦ re.escape(«str»)"),
    ("ints", "[] ¦ [«SMALL», «SMALL», «INT»] ¦ [3, 1, 2, 1] ¦ [r.id for r in input.rows]",
     "[«int», *«ints», «int»] ¦ («ints» + «ints») ¦ «ints»[«slice»] ¦ sorted(«ints», reverse=«bool») ¦ sorted(«set») ¦ list(reversed(«ints»)) ¦
      list(range(«SMALL», «SMALL» * 2, «step»)[«slice»]) ¦ [«int x=int» for x in «ints» if «bool x=int»] ¦ [«int r=row» for r in «rows»] ¦
      [«int x=int y=int» for x in «ints»[:3] for y in «ints x=int»[:3]] ¦ list(map(len, «strs»)) ¦ list(«dict».values()) ¦
      list(filter(lambda x: «bool x=int», «ints»)) ¦ list(dict.fromkeys(«ints»))"),
    ("strs", "[] ¦ [«TEXT», «TEXT»] ¦ input.rows[0].tags",
     "«str».split() ¦ «str».split(«part», «SMALL») ¦ «str».rsplit(«part», «SMALL») ¦ «str».split(None, «SMALL») ¦ «str».rsplit(maxsplit=«SMALL») ¦
      «str».splitlines(«bool») ¦ list(«str») ¦ sorted(«strs», key=«order») ¦ [«str w=str» for w in «strs»] ¦ [«str r=row» for r in «rows»] ¦
      list(«dict») ¦ [w for r in «rows» for w in r.tags] ¦ sorted(«dict».keys() «setop» set(«strs»))"),
    ("set", "{1, 2} ¦ set() ¦ {«SMALL», «SMALL»}", "set(«ints») ¦ («set» «setop» «set») ¦ {«int x=int» for x in «ints»} ¦ «set».union(«ints»)"),
    ("dict", "{} ¦ {'a': «SMALL», «TEXT»: «INT»}",
     "{«str»: «int», **«dict»} ¦ («dict» | «dict») ¦ {«str r=row»: «int r=row» for r in «rows»} ¦ dict(zip(«strs», «ints»)) ¦
      {k: «int v=int» for k, v in «dict».items() if «bool k=str v=int»} ¦ dict(Counter(«strs»)) ¦ dict(sorted(«dict».items(), key=lambda p: (-p[1], p[0])))"),
    ("row", "input.rows[0] ¦ input['rows'][-1]", "max(input.rows, key=lambda r: «number r=row») ¦ {**«row», 'name': «str»} ¦ input.rows[«index»]"),
    ("rows", "input.rows", "[r for r in «rows» if «bool r=row»] ¦ sorted(«rows», key=lambda r: («bool r=row», «str r=row»)) ¦ «rows»[«slice»] ¦ [«row», «row»]"),
    ("formatted", "",
     "format(«float», '«layout»«precision»«floatkind»') ¦ format(«number», '«layout»«precision»«floatkind»') ¦ format(«int», '«layout»«intkind»') ¦
      format(«str», '«align»«width»«precision»') ¦ (lambda a, b: f'{a:«layout»«intkind»} {b!r:>{«DIGIT»}} {a}')(«int», «any») ¦
      '{0:,.2f} {k[0]!s:«align»«width»} {{{0}}}'.format(«number», k=[«any»]) ¦ ('%«percent»«precision»«percentkind» %s%%' % («number», «any»))"),
    ("found", "",
     "re.findall(r'«regex»', «str», «flags») ¦ re.split(r'«regex»', «str», «DIGIT») ¦ [(m.span(), m.groups()) for m in re.finditer(r'«regex»', «str», «flags»)] ¦
      [m and (m[0], m.groups('')) for m in [re.«search»(r'«regex»', «str», «flags»)]] ¦ re.compile(r'«regex»').findall(«str», «DIGIT»)"),
    ("regex", "«piece» ¦ «piece»«piece» ¦ «piece»«anchor» ¦ «anchor»«piece»",
     "«regex»«regex» ¦ «regex»|«regex» ¦ («regex») ¦ («regex»)«piece» ¦ (?:«regex»«letter»)«times» ¦ («letter»«regex»)«times» ¦ («regex»)?«regex» ¦
      (?=«regex»)«piece» ¦ «piece»(?!«regex») ¦ (?<=«letter»)«regex» ¦ (?<!«letter»)«regex» ¦ («piece»)«piece»\\1 ¦ (?>«regex»)«piece» ¦ (?i:«regex») ¦ «piece» ¦ «piece»«piece»"),
    ("piece", "«letter» ¦ «letter»«times» ¦ «letter»«times»", ""),
    ("letter", r"a ¦ b ¦ . ¦ \w ¦ \w ¦ \W ¦ \d ¦ \D ¦ \s ¦ \S ¦ [a-c] ¦ [^,\s] ¦ [\w.-] ¦ [^\W\d] ¦ é ¦ \. ¦ , ¦ \n ¦ []A-Z]", ""),
    ("times", "* ¦ + ¦ + ¦ ? ¦ *? ¦ +? ¦ ?? ¦ {2} ¦ {1,3} ¦ {,2}? ¦ {2,}", ""),
    ("anchor", r"^ ¦ $ ¦ \b ¦ \B ¦ \A ¦ \Z", ""),
    ("flags", "0 ¦ 0 ¦ re.I ¦ re.M ¦ re.S | re.M ¦ re.A ¦ re.X", ""),
    ("search", "search ¦ match ¦ fullmatch", ""),
    ("replacement", r"'' ¦ '-' ¦ r'<\g<0>\n>' ¦ lambda m: m.group().upper()", ""),
    ("dated", "",
     "repr(«moment») ¦ «moment».isoformat(timespec='«timespec»') ¦ «moment».strftime('«stamp» «stamp» «stamp»') ¦ str(«delta») ¦ repr(«delta») ¦
      str(«moment».date() - «delta») ¦ tuple(«moment».isocalendar()) ¦ str(datetime.strptime(«moment».strftime('«reading»'), '«reading»')) ¦
      (lambda m, p: str(datetime.strptime(m.strftime(p), p)))(«moment», '«reading»') ¦ str(datetime.fromisoformat('«isodate»«isotime»«isozone»'))"),
    ("moment", "datetime(2024, 3, 31, «DIGIT», 30, tzinfo=«zone») ¦ datetime(2021, 11, 7, «DIGIT», tzinfo=«zone») ¦ datetime.fromtimestamp(«FLOAT» % 1e5 * 2e4, «zone»)",
     "(«moment» + «delta») ¦ «moment».astimezone(«zone») ¦ «moment».replace(day=«DIGIT» * 3 + 1, tzinfo=«zone») ¦ datetime.fromisoformat(«moment».isoformat())"),
    ("delta", "timedelta(days=«SMALL», hours=«SMALL») ¦ timedelta(seconds=«FLOAT» % 1e7, milliseconds=«SMALL» / 7) ¦ timedelta(minutes=«SMALL» * 15)",
     "(«moment» - «moment») ¦ («delta» - «delta») ¦ («delta» * («SMALL» / 4)) ¦ («delta» / «step») ¦ («delta» // «step») ¦ abs(«delta»)"),
    ("zone", "timezone.utc ¦ ZoneInfo('Europe/Berlin') ¦ ZoneInfo('America/New_York') ¦ timezone(timedelta(hours=«SMALL», minutes=30))", ""),
    ("stamp", "%Y-%m-%d ¦ %H:%M:%S.%f ¦ %a %b %-d ¦ %A %B %e ¦ %I%p ¦ %z %Z ¦ %j %U %W ¦ %G-%V-%u %w ¦ %c ¦ %x %X %y%%", ""),
    ("reading", "%Y-%m-%d ¦ %Y%m%d%H%M ¦ %d/%m/%y %I:%M %p ¦ %a, %d %b %Y %H:%M:%S %z ¦ %B %d, %Y ¦ %Y-%m-%dT%H:%M:%S.%f%z ¦ %Y %j", ""),
    ("timespec", "auto ¦ minutes ¦ seconds ¦ milliseconds", ""),
    ("isodate", "2024-02-29 ¦ 2023-02-2«DIGIT» ¦ 20240«DIGIT»15 ¦ 2020-W53-«DIGIT» ¦ 2024-1-5", ""),
    ("isotime", " ¦ T10 ¦ T2«DIGIT»:30 ¦ _103059 ¦ T10:30:59.«DIGIT» ¦ T10:30:59,123456789 ¦ T10:3059 ¦ T1 ¦ T10:30:59. ¦ T10:30.5", ""),
    ("isozone", " ¦ ¦ Z ¦ z ¦ +01:00 ¦ -0530 ¦ +02 ¦ _+00:00 ¦ +1", ""),
    ("json", r#"'[«jsonword», «jsonword»]' ¦ ' {"a": «jsonword», "a": {"b": «jsonword»}} ' ¦ '«jsonword»«jsonword»'"#, ""),
    ("jsonword", r#"-0 ¦ 1.50 ¦ 1e3 ¦ 01 ¦ 1. ¦ null ¦ true ¦ "\\u00e9\\ud83d\\ude00\\n" ¦ "\\x" ¦ [] ¦ 123456789012345678901234567890 ¦ [1,]"#, ""),
    ("numeral", "'«DIGIT»«DIGIT»' ¦ ' -1_«DIGIT» ' ¦ '+00«DIGIT»' ¦ '«DIGIT»' ¦ '«DIGIT».5e1' ¦ «TEXT»", ""),
    ("layout", "«align»«plus»«width»«grouping» ¦ «grouping» ¦ «plus»#«width»«grouping»", ""),
    ("align", " ¦ ¦ < ¦ > ¦ ^ ¦ *^ ¦ 0> ¦ é<", ""),
    ("plus", " ¦ ¦ + ¦ -", ""),
    ("width", " ¦ 1«DIGIT» ¦ 0«DIGIT» ¦ 01«DIGIT»", ""),
    ("grouping", " ¦ ¦ , ¦ _", ""),
    ("precision", " ¦ .«DIGIT» ¦ .2 ¦ .0 ¦ .1«DIGIT»", ""),
    ("floatkind", " ¦ f ¦ f ¦ e ¦ g ¦ % ¦ G", ""),
    ("intkind", " ¦ d ¦ d ¦ x ¦ X ¦ b", ""),
    ("percent", " ¦ -8 ¦ +08 ¦ # ¦ 1«DIGIT»", ""),
    ("percentkind", "d ¦ f ¦ e ¦ g ¦ s ¦ r", ""),
    ("op", "+ ¦ - ¦ + ¦ - ¦ // ¦ % ¦ & ¦ | ¦ ^", ""),
    ("sign", "+ ¦ - ¦ * ¦ / ¦ // ¦ %", ""),
    ("setop", "| ¦ & ¦ -", ""),
    ("cmp", "< ¦ <= ¦ > ¦ >= ¦ == ¦ !=", ""),
    ("part", "'a' ¦ ' ' ¦ ',' ¦ 'ab' ¦ 'aa' ¦ 'é' ¦ «TEXT»[:2]", ""),
    ("test", "isalpha ¦ isalnum ¦ isdigit ¦ isspace ¦ islower ¦ isupper ¦ istitle ¦ isascii", ""),
    ("recase", "lower ¦ upper ¦ title ¦ capitalize ¦ swapcase ¦ casefold", ""),
    ("strip", "strip ¦ lstrip ¦ rstrip", ""),
    ("pad", "ljust ¦ rjust ¦ center", ""),
    ("order", "len ¦ str.lower ¦ None ¦ lambda w: w[::-1]", ""),
    ("indent", "None ¦ None ¦ 0 ¦ 2", ""),
    ("quoting", "QUOTE_MINIMAL ¦ QUOTE_ALL ¦ QUOTE_NONNUMERIC", ""),
    ("index", "0 ¦ -1 ¦ 0 ¦ -1 ¦ 1", ""),
    ("step", "1 ¦ 2 ¦ 3 ¦ -1 ¦ -2", ""),
    ("bound", "None ¦ «SMALL» ¦ «SMALL»", ""),
    ("slice", "«bound»:«bound» ¦ «bound»:«bound»:«step» ¦ ::«step» ¦ :«SMALL»", ""),
];
