//! The names that Python gives a plan.

/// Functions, types, exceptions and modules, and the members of modules that need no `import`.
#[rustfmt::skip]
pub const GLOBALS: &[&str] = &[
    "abs", "all", "any", "ascii", "bin", "bool", "bytes", "chr", "dict", "divmod", "enumerate", "filter", "float", "format",
    "frozenset", "hex", "int", "isinstance", "iter", "len", "list", "map", "max", "min", "next", "oct", "ord", "pow", "print",
    "range", "repr", "reversed", "round", "set", "sorted", "str", "sum", "tuple", "type", "zip",
    "ArithmeticError", "AssertionError", "AttributeError", "BaseException", "Exception", "IndexError", "KeyError",
    "LookupError", "NameError", "NotImplementedError", "OverflowError", "RuntimeError", "StopIteration", "TypeError",
    "UnicodeDecodeError", "UnicodeEncodeError", "UnicodeError", "ValueError", "ZeroDivisionError",
    "ConnectionError", "FileNotFoundError", "OSError", "PermissionError", "TimeoutError", "UnboundLocalError",
    "true", "false", "null",
    "base64", "collections", "csv", "datetime", "io", "json", "math", "re", "zoneinfo",
    "Counter", "OrderedDict", "ZoneInfo", "date", "defaultdict", "timedelta", "timezone",
];

/// Each module with its members.
#[rustfmt::skip]
pub const MODULES: &[(&str, &[&str])] = &[
    ("base64", &["b64decode", "b64encode", "urlsafe_b64decode", "urlsafe_b64encode"]),
    ("collections", &["Counter", "OrderedDict", "defaultdict"]),
    ("csv", &[
        "DictReader", "DictWriter", "Error", "QUOTE_ALL", "QUOTE_MINIMAL", "QUOTE_NONE", "QUOTE_NONNUMERIC", "reader",
        "writer",
    ]),
    ("datetime", &["UTC", "date", "datetime", "time", "timedelta", "timezone"]),
    ("io", &["StringIO"]),
    ("json", &["JSONDecodeError", "dumps", "loads"]),
    ("math", &[
        "acos", "asin", "atan", "atan2", "ceil", "copysign", "cos", "degrees", "e", "exp", "fabs", "factorial", "floor",
        "fmod", "fsum", "gcd", "inf", "isclose", "isfinite", "isinf", "isnan", "isqrt", "lcm", "log", "log10", "log2",
        "nan", "pi", "pow", "prod", "radians", "sin", "sqrt", "tan", "tau", "trunc",
    ]),
    ("re", &[
        "A", "ASCII", "DOTALL", "I", "IGNORECASE", "M", "MULTILINE", "S", "U", "UNICODE", "VERBOSE", "X", "compile",
        "error", "escape", "findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn",
    ]),
    ("zoneinfo", &["ZoneInfo", "ZoneInfoNotFoundError"]),
];

/// Modules that only serve annotations. Importing them, or from them, binds nothing.
pub const IGNORED_MODULES: &[&str] = &["__future__", "typing"];

#[rustfmt::skip]
pub const STR_METHODS: &[&str] = &[
    "capitalize", "casefold", "center", "count", "encode", "endswith", "find", "format", "index", "isalnum", "isalpha",
    "isascii", "isdecimal", "isdigit", "islower", "isnumeric", "isspace", "istitle", "isupper", "join", "ljust",
    "lower", "lstrip", "partition", "removeprefix", "removesuffix", "replace", "rfind", "rindex", "rjust",
    "rpartition", "rsplit", "rstrip", "split", "splitlines", "startswith", "strip", "swapcase", "title", "upper",
    "zfill", "expandtabs", "format_map", "isprintable", "maketrans", "translate",
];

pub const LIST_METHODS: &[&str] =
    &["append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort"];

pub const DICT_METHODS: &[&str] =
    &["clear", "copy", "get", "items", "keys", "pop", "popitem", "setdefault", "update", "values"];

#[rustfmt::skip]
pub const SET_METHODS: &[&str] = &[
    "add", "clear", "copy", "difference", "difference_update", "discard", "intersection", "intersection_update",
    "isdisjoint", "issubset", "issuperset", "pop", "remove", "symmetric_difference", "symmetric_difference_update",
    "union", "update",
];

pub const TUPLE_METHODS: &[&str] = &["count", "index"];

#[rustfmt::skip]
pub const BYTES_METHODS: &[&str] = &[
    "count", "decode", "endswith", "find", "hex", "index", "isalnum", "isalpha", "isdigit", "isspace", "join", "ljust",
    "lower", "lstrip", "partition", "removeprefix", "removesuffix", "replace", "rfind", "rjust", "rpartition", "rsplit",
    "rstrip", "split", "splitlines", "startswith", "strip", "upper", "zfill",
];

pub fn members_of(module: &str) -> Option<&'static [&'static str]> {
    MODULES.iter().find(|(name, _)| *name == module).map(|(_, members)| *members)
}

/// What to write in place of a name of Python's that a plan does not have, such as `open` or `eval`, or of a module.
pub fn instead_of(name: &str) -> Option<&'static str> {
    Some(match name {
        "open" | "os" | "pathlib" | "sys" | "subprocess" | "shutil" => {
            "A plan reaches nothing but its tools. Call a tool, or read the run's `input`."
        }
        "requests" | "httpx" | "urllib" | "http" | "socket" | "smtplib" => {
            "A plan reaches the network only through its tools. Call a tool."
        }
        "eval" | "exec" | "compile" | "ast" => "Write the code itself, or read data with `json.loads(text)`.",
        "getattr" => "Write `x.get(name)`.",
        "hasattr" => "Write `name in x`.",
        "setattr" => "Write `x[name] = value`.",
        "delattr" => "Write `del x[name]`.",
        "globals" | "locals" | "vars" | "dir" => "Keep the values in a dict.",
        "exit" | "quit" => "Write `return`, or `raise ValueError(\"why\")`.",
        "time" | "calendar" | "dateutil" => "Use `datetime`, `date` and `timedelta`.",
        "pytz" => "Write `ZoneInfo(\"Europe/Paris\")`.",
        "itertools" | "functools" => "Write a comprehension or a `for` loop.",
        "operator" => "Write a `lambda`, as in `key=lambda row: row.name`.",
        "statistics" => "Write it out, as in `sum(xs) / len(xs)`.",
        "decimal" | "fractions" => "Use `round(x, 2)` or `f\"{x:.2f}\"`, or count in whole cents.",
        "copy" => "Write `dict(x)`, `list(x)` or `json.loads(json.dumps(x))`.",
        "pandas" | "numpy" => "Use lists of dicts, with comprehensions, `sorted` and `sum`.",
        "random" | "uuid" | "secrets" => {
            "A plan computes the same each time. Take such a value from `input` or a tool."
        }
        "string" | "textwrap" => "Use the methods of text, or `re`.",
        _ => return None,
    })
}
