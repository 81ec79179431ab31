//! What Python's functions and methods take and give, where that does not depend on what they are given.

use planwire_python_syntax::vocabulary as names;

use super::{Call, Checker, Typed};
use crate::Fault;
use crate::sort::{self, Sort, Wanted};
use crate::types::{Absence, Type};

/// Each module or class with its entries. An entry is `NAMES=RESULT` for a value, and `NAMES(PARAMETERS)RESULT` for a
/// function, with `|` between names. A `!` before the bracket marks a method of the class itself.
///
/// A parameter is a letter of [`wanted_by`], or `.` for anything. Those after `?` may be left out or be `None`, and `*`
/// repeats the last. A result is the name of a [`Sort`], a collection of them as in `list:str`, `None`, or nothing for
/// what is unknown or worked out elsewhere. A `?` after it means that nothing may be found.
const TABLE: [(&str, &str); 21] = [
    (
        "",
        "len(z)int abs(-) round(n?i) sum(l?.) min|max(.*) sorted|reversed|list|tuple|set|frozenset|iter(?l.) \
         any|all(l)bool enumerate(l?i) zip(?l*) map(.l*) filter(.l) next(.?.) range(i?ii)list:int divmod(--) \
         pow(nn?i)number int(?ci)int float(?c)float str(?...)str bool(?.)bool bytes(?...)bytes \
         dict|OrderedDict|Counter(?l) defaultdict(?.l) isinstance(..)bool repr(.)str format(.?s)str chr|hex|bin(i)str \
         ord(x)int type(.) print(?.*)None date(iii)date datetime(iii?iiii.)datetime time(?iiii.)time \
         timedelta(?nnnnnnn)timedelta timezone(.?s)timezone ZoneInfo(s)timezone",
    ),
    (
        "str",
        "capitalize|casefold|lower|upper|swapcase|title()str strip|lstrip|rstrip(?s)str center|ljust|rjust(i?s)str \
         zfill(i)str removeprefix|removesuffix(s)str replace(ss?i)str format(?.*)str join(l)str encode(?ss)bytes \
         count|find|rfind|index|rindex(s?ii)int startswith|endswith(p?ii)bool split|rsplit(?si)list:str \
         splitlines(?.)list:str partition|rpartition(s)tuple:str \
         isalnum|isalpha|isascii|isdecimal|isdigit|islower|isnumeric|isspace|istitle|isupper()bool",
    ),
    ("bytes", "decode(?ss)str hex(?..)str"),
    (
        "number",
        "real|imag=number numerator|denominator=int is_integer()bool bit_length|bit_count()int to_bytes(?..)bytes \
         as_integer_ratio()tuple:int hex()str conjugate()number",
    ),
    (
        "list",
        "append|remove(.)None extend(l)None insert(i.)None sort|reverse|clear()None pop(?i) copy() count(.)int \
         index(.?ii)int",
    ),
    ("tuple", "count(.)int index(.?ii)int"),
    (
        "set",
        "add|discard|remove(.)None clear()None pop|copy() union|intersection|difference(?l*) symmetric_difference(l) \
         update|difference_update|intersection_update(?l*)None isdisjoint|issubset|issuperset(l)bool",
    ),
    ("view", "isdisjoint(l)bool"),
    (
        "dict",
        "get|pop|setdefault(.?.) keys|values|items|copy|popitem() update(?l)None clear()None move_to_end(.?.)None \
         fromkeys!(l?.)",
    ),
    ("Counter", "most_common(?i) elements() total()number subtract(?l)None"),
    (
        "date",
        "year|month|day=int min|max=date isoformat|ctime()str strftime(s)str weekday|isoweekday|toordinal()int \
         isocalendar|timetuple() replace(?iii)date today!()date fromisoformat!(s)date fromtimestamp!(n)date \
         fromordinal!(i)date fromisocalendar!(iii)date",
    ),
    (
        "datetime",
        "year|month|day|hour|minute|second|microsecond|fold=int tzinfo= min|max=datetime UTC=timezone \
         isoformat(?ss)str strftime(s)str ctime|tzname()str weekday|isoweekday|toordinal()int \
         isocalendar|timetuple|dst() date()date time|timetz()time timestamp()float utcoffset()timedelta \
         replace|astimezone(?.*)datetime now|utcnow|today!(?.)datetime fromisoformat!(s)datetime \
         strptime!(ss)datetime combine!(..?.)datetime fromtimestamp|utcfromtimestamp!(n?.)datetime \
         fromordinal!(i)datetime fromisocalendar!(iii)datetime",
    ),
    (
        "time",
        "hour|minute|second|microsecond=int tzinfo= min|max=time isoformat(?s)str strftime(s)str replace(?.*)time \
         fromisoformat!(s)time",
    ),
    ("timedelta", "days|seconds|microseconds=int min|max=timedelta total_seconds()float"),
    ("timezone", "utc=timezone key=str utcoffset|tzname|dst(.)"),
    (
        "re",
        "search|match|fullmatch(rx?i)match? findall(rx?i)list: finditer(rx?i)iterator:match split(rx?ii)list:str \
         sub(r.x?ii)str subn(r.x?ii) compile(r?i)pattern escape(x)str \
         A|ASCII|DOTALL|I|IGNORECASE|M|MULTILINE|S|VERBOSE|X=int",
    ),
    (
        "pattern",
        "search|match|fullmatch(x?ii)match? findall(x?ii)list: finditer(x?ii)iterator:match split(x?i)list:str \
         sub(.x?i)str subn(.x?i) pattern=str flags|groups=int groupindex=",
    ),
    (
        "match",
        "group(?.*)str groups(?.)tuple:str groupdict(?.) start|end(?.)int span(?.)tuple:int expand(s)str string=str \
         lastindex|lastgroup|re|pos|endpos=",
    ),
    (
        "math",
        "ceil|floor|trunc(n)int exp|fabs|log10|log2|sqrt(n)float log(n?n)float pow(nn)float fsum(l)float \
         prod(l)number gcd(?i*)int isclose(nn)bool isfinite|isinf|isnan(n)bool e|inf|nan|pi=float",
    ),
    (
        "StringIO",
        "getvalue|read|readline(?i)str readlines()list:str write(s)int seek|tell|truncate(?ii)int writelines(l)None \
         close|flush()None",
    ),
    (
        // The members of the smaller modules, whose names all differ.
        "*",
        "dumps(.)str loads(x) b64encode|urlsafe_b64encode(y?.)bytes b64decode|urlsafe_b64decode(x?..)bytes \
         StringIO(?s.)StringIO reader|DictReader(l?.*) writer|DictWriter(.*)",
    ),
];

fn wanted_by(letter: char) -> Option<Wanted> {
    Some(match letter {
        's' => sort::TEXT,
        'y' => sort::BYTES,
        'x' => sort::TEXT_OR_BYTES,
        'i' => sort::INTEGER,
        'n' => sort::NUMBER,
        '-' => sort::SIGNED,
        'c' => sort::NUMBER_OR_TEXT,
        'l' => sort::ITERABLE,
        'z' => sort::SIZED,
        'p' => Wanted(&[Sort::Text, Sort::Tuple], "text, or a tuple of texts"),
        'r' => Wanted(&[Sort::Text, Sort::Bytes, Sort::Pattern], "a pattern"),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
pub(super) struct Signature {
    /// `None` for a value.
    parameters: Option<&'static str>,
    result: &'static str,
    pub is_static: bool,
}

/// Each entry of a module or class: its names, and the rest.
fn entries(owner: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let owner = if matches!(owner, "json" | "base64" | "io" | "csv") { "*" } else { owner };
    let all = TABLE.iter().find(|(name, _)| *name == owner).map_or("", |(_, all)| all);
    all.split(' ').filter_map(|entry| Some(entry.split_at(entry.find(['=', '!', '('])?)))
}

impl Signature {
    pub fn find(owner: &str, name: &str) -> Option<Self> {
        let (_, rest) = entries(owner).find(|(names, _)| names.split('|').any(|known| known == name))?;
        let (parameters, result) = rest.split_once(')').map_or((None, &rest[1..]), |(it, result)| (Some(it), result));
        let parameters = parameters.map(|it| it.trim_start_matches(['!', '(']));
        Some(Self { parameters, result, is_static: rest.starts_with('!') })
    }

    pub fn of_member(sort: Sort, name: &str) -> Option<Self> {
        Self::find(sort.name(), name).or_else(|| Self::find(sort.family().name(), name).filter(|_| sort != Sort::View))
    }

    pub fn names(owner: &str) -> Vec<&'static str> {
        entries(owner).flat_map(|(names, _)| names.split('|')).collect()
    }

    /// `None` for a function.
    pub fn property<'a>(self) -> Option<Type<'a>> {
        self.parameters.is_none().then(|| plain(self.result))
    }
}

fn plain<'a>(name: &str) -> Type<'a> {
    Sort::named(name).map_or_else(Type::any, Type::from)
}

/// Those of the basic types are the ones that the evaluator has, so that a method which it lacks is found early.
pub(super) fn methods_of(sort: Sort) -> Vec<&'static str> {
    let functions = |owner| entries(owner).filter(|(_, rest)| !rest.starts_with('=')).flat_map(|(it, _)| it.split('|'));
    let (basic, owner) = match sort {
        Sort::Text => (names::STR_METHODS, None),
        Sort::List => (names::LIST_METHODS, None),
        Sort::Tuple => (names::TUPLE_METHODS, None),
        Sort::Set => (names::SET_METHODS, None),
        Sort::Bytes => (names::BYTES_METHODS, None),
        _ if sort.is_dict() => (names::DICT_METHODS, Some(sort.name())),
        _ if sort.is_number() => (&[][..], Some("number")),
        _ => (&[][..], Some(sort.name())),
    };
    let further = owner.into_iter().flat_map(functions).filter(|name| !basic.contains(name));
    basic.iter().copied().chain(further).collect()
}

impl<'a> Checker<'a> {
    /// Reports the arguments that it refuses, and tells whether it may take them all.
    pub(super) fn check_arguments(&mut self, signature: Signature, name: &str, call: &Call<'a>) -> bool {
        let Some(parameters) = signature.parameters.filter(|_| !call.is_spread) else { return true };
        let (user, letters) = (format!("`{name}`"), parameters.replace(['?', '*'], ""));
        let (count, least) = (call.arguments.len(), parameters.find('?').unwrap_or(letters.len()));
        let is_too_many = count > letters.len() && !parameters.ends_with('*');
        if is_too_many || count + call.keywords.len() < least {
            let (bound, limit) = if is_too_many { ("at most", letters.len()) } else { ("at least", least) };
            let plural = if limit == 1 { "" } else { "s" };
            let message = format!("{user} takes {bound} {limit} argument{plural} by position, and is given {count}.");
            self.report(Fault::Mismatch, &call.at.span, message, Vec::new());
            return false;
        }
        let mut is_taken = true;
        for (index, argument) in call.arguments.iter().enumerate() {
            let Some(wanted) = letters.chars().nth(index).or(letters.chars().last()).and_then(wanted_by) else {
                continue;
            };
            // The one argument of `int` or `list` may be left out, yet may not be `None`.
            let takes_none = index >= least && !matches!(letters.as_bytes().get(index), Some(b'l' | b'c') | None);
            let of = if takes_none { argument.of.clone().without_none() } else { argument.of.clone() };
            is_taken &= self.expect(&Typed { of, ..*argument }, wanted, &user);
        }
        is_taken
    }

    pub(super) fn result_of(&mut self, signature: Signature, call: &Call<'a>) -> Type<'a> {
        match (signature.result.split_once(':'), signature.result.strip_suffix('?')) {
            (Some((whole, item)), _) => self.collection(call.at, Sort::named(whole).unwrap_or(Sort::List), plain(item)),
            (_, Some(found)) => plain(found).or(&Type::none(Absence::NotFound)),
            _ if signature.result == "None" => Type::none(Absence::Written),
            _ => plain(signature.result),
        }
    }
}
