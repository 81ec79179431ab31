//! The classes, and which derives from which.

macro_rules! classes {
    ($($class:ident $name:literal $($parent:ident)?,)+ ; $($error:ident $base:ident,)+) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum Class { $($class,)+ $($error,)+ }

        impl Class {
            pub const ALL: &[Self] = &[$(Self::$class,)+ $(Self::$error,)+];

            /// As CPython's messages have it, which for some is with the module.
            pub fn shown(self) -> &'static str {
                match self { $(Self::$class => $name,)+ $(Self::$error => stringify!($error),)+ }
            }

            pub fn parent(self) -> Option<Self> {
                match self { $(Self::$class => None$(.or(Some(Self::$parent)))?,)+ $(Self::$error => Some(Self::$base),)+ }
            }
        }
    };
}

classes! {
    NoneType "NoneType", Bool "bool" Int, Int "int", Float "float", Str "str", Bytes "bytes", List "list", Tuple "tuple",
    Dict "dict", Set "set", FrozenSet "frozenset", Range "range", Type "type", Module "module", Function "function",
    Builtin "builtin_function_or_method", Keys "dict_keys", Values "dict_values", Items "dict_items",
    Generator "generator", Iterator "iterator", Map "map", Filter "filter", Zip "zip", Enumerate "enumerate",
    Counter "Counter" Dict, DefaultDict "collections.defaultdict" Dict, OrderedDict "collections.OrderedDict" Dict,
    Date "datetime.date", DateTime "datetime.datetime" Date, Time "datetime.time", TimeDelta "datetime.timedelta",
    TimeZone "datetime.timezone", ZoneInfo "zoneinfo.ZoneInfo", IsoCalendarDate "datetime.IsoCalendarDate",
    Pattern "re.Pattern", Match "re.Match", StringIo "_io.StringIO", Reader "_csv.reader", DictReader "DictReader",
    Writer "_csv.writer", DictWriter "DictWriter",
    BaseException "BaseException", PatternError "re.error" Exception, CsvError "_csv.Error" Exception,
    Base64Error "binascii.Error" ValueError,
    // What `x.field` raises for a key that a dict lacks. It is an `AttributeError` too.
    FieldError "KeyError" KeyError,
    ;
    Exception BaseException, ArithmeticError Exception, ZeroDivisionError ArithmeticError, OverflowError ArithmeticError,
    LookupError Exception, KeyError LookupError, IndexError LookupError, ValueError Exception, TypeError Exception,
    AttributeError Exception, NameError Exception, UnboundLocalError NameError, RuntimeError Exception,
    NotImplementedError RuntimeError, AssertionError Exception, StopIteration Exception, UnicodeError ValueError,
    UnicodeDecodeError UnicodeError, UnicodeEncodeError UnicodeError, JSONDecodeError ValueError,
    ZoneInfoNotFoundError KeyError, OSError Exception, TimeoutError OSError, ConnectionError OSError,
    PermissionError OSError, FileNotFoundError OSError,
}

impl Class {
    /// Its `__name__`.
    pub fn name(self) -> &'static str {
        self.shown().rsplit('.').next().unwrap_or_default()
    }

    pub fn is_a(self, other: Self) -> bool {
        self == other
            || (self, other) == (Self::FieldError, Self::AttributeError)
            || self.parent().is_some_and(|parent| parent.is_a(other))
    }

    /// The class that [`Self::shown`] calls so.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().rev().copied().find(|class| class.shown() == name)
    }
}
