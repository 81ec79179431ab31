//! Functions that are large and rarely needed. The binary links them. For the page they are in WebAssembly modules of
//! their own, which it fetches on first need.

use std::{borrow::Borrow, pin::Pin, sync::OnceLock, time::Duration};

use serde::{Serialize, de::DeserializeOwned};

/// Declares functions, each as `pub fn NAME(ARGUMENTS) -> OUTPUT = FUNCTION;`, and `serve`, by which a module offers them.
///
/// In the page, [`fetch`] must have succeeded before a call. A function that is declared `async` needs no fetch: it runs
/// in a worker of its own, which can neither freeze nor crash the page.
///
/// A first line such as `in Files;` names their [`Module`]. Without it they are in `Formats`, which alone is loaded on
/// the page's own thread, and so alone has functions that are not `async`.
#[macro_export]
macro_rules! on_demand {
    (in $module:ident; $($(#[$doc:meta])* pub $($head:ident)+ ($($arg:ident: $type:ty),*) -> $output:ty = $function:path;)+) => {
        $($crate::on_demand!(@caller $module $(#[$doc])* $($head)+ ($($arg: $type),*) -> $output = $function);)+

        /// The same functions, for code that is itself loaded on demand. A call links the function.
        #[allow(dead_code)]
        pub struct Linked;

        #[allow(dead_code)]
        impl Linked {
            $($crate::on_demand!(@linked $($head)+ ($($arg: $type),*) -> $output = $function);)+
        }

        /// The module's side of a call. `None` unless the function is one of these, and takes these arguments.
        pub fn serve(function: &str, args: &str) -> Option<String> {
            $(if function == stringify!($function) {
                let ($($arg,)*): ($(<$type as $crate::Argument>::Owned,)*) = $crate::decode(args)?;
                return Some($crate::encode(&$function($(<$type as $crate::Argument>::lend(&$arg)),*)));
            })+
            None
        }
    };
    (@linked $(async)? fn $name:ident ($($arg:ident: $type:ty),*) -> $output:ty = $function:path) => {
        pub fn $name($($arg: $type),*) -> $output {
            $function($($arg),*)
        }
    };
    (@caller Formats $(#[$doc:meta])* fn $name:ident ($($arg:ident: $type:ty),*) -> $output:ty = $function:path) => {
        $(#[$doc])*
        pub fn $name($($arg: $type),*) -> Result<$output, $crate::Unavailable> {
            #[cfg(not(target_arch = "wasm32"))]
            return Ok($function($($arg),*));
            #[cfg(target_arch = "wasm32")]
            $crate::call(stringify!($function), &($($arg,)*))
        }
    };
    (@caller $module:ident $(#[$doc:meta])* async fn $name:ident ($($arg:ident: $type:ty),*) -> $output:ty = $function:path) => {
        $(#[$doc])*
        pub async fn $name($($arg: $type),*) -> Result<$output, $crate::Unavailable> {
            #[cfg(not(target_arch = "wasm32"))]
            return Ok($function($($arg),*));
            #[cfg(target_arch = "wasm32")]
            $crate::call_in_worker($crate::Module::$module, stringify!($function), &($($arg,)*)).await
        }
    };
    ($($(#[$doc:meta])* pub $($head:ident)+ ($($arg:ident: $type:ty),*) -> $output:ty = $function:path;)+) => {
        $crate::on_demand!(in Formats; $($(#[$doc])* pub $($head)+ ($($arg: $type),*) -> $output = $function;)+);
    };
}

/// The page's other WebAssembly modules.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Module {
    Formats,
    Pdf,
    Files,
}

impl Module {
    /// That of its program in `src/bin`, and of the files that are built from it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Formats => "formats",
            Self::Pdf => "pdf",
            Self::Files => "files",
        }
    }

    fn handles(self) -> &'static str {
        match self {
            Self::Formats => "Python, schedules, imports, YAML, HTML, Markdown and search",
            Self::Pdf => "PDF files",
            Self::Files => "workbooks, XML, feeds, web pages and mail",
        }
    }
}

/// How long a call in a worker may take.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Why the page could not call a function. The binary always can.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unavailable {
    #[error(
        "The part of Planwire that handles {} could not be downloaded. Check your connection, and try again.",
        .0.handles()
    )]
    Unfetched(Module),
    #[error("A part of Planwire that this needs is not loaded. Try again.")]
    NotLoaded,
    #[error("This version has no function `{0}`. Reload the page.")]
    OtherVersion(&'static str),
    #[error("Planwire hit a bug, or ran out of memory, in `{function}` ({cause}).")]
    Crashed { function: &'static str, cause: String },
    #[error("It took over two minutes.")]
    TooSlow,
}

pub type Pending<T> = Pin<Box<dyn Future<Output = Result<T, Unavailable>>>>;

/// What the page does for this crate, which has no I/O. A call takes and gives what `serve` does.
pub struct Loader {
    pub is_ready: fn() -> bool,
    pub fetch: fn() -> Pending<()>,
    pub call: fn(&'static str, &str) -> Result<Option<String>, Unavailable>,
    pub call_in_worker: fn(Module, &'static str, String) -> Pending<Option<String>>,
}

static LOADER: OnceLock<Loader> = OnceLock::new();

pub fn install(loader: Loader) {
    _ = LOADER.set(loader);
}

pub fn is_ready() -> bool {
    LOADER.get().map_or(cfg!(not(target_arch = "wasm32")), |loader| (loader.is_ready)())
}

/// Does nothing once it has succeeded. After a failure it can be called again.
pub async fn fetch() -> Result<(), Unavailable> {
    if is_ready() { Ok(()) } else { (LOADER.get().ok_or(Unavailable::NotLoaded)?.fetch)().await }
}

#[doc(hidden)]
pub fn call<T: DeserializeOwned>(function: &'static str, args: &impl Serialize) -> Result<T, Unavailable> {
    let loader = LOADER.get().filter(|_| is_ready()).ok_or(Unavailable::NotLoaded)?;
    output_of(function, (loader.call)(function, &encode(args))?)
}

#[doc(hidden)]
pub async fn call_in_worker<T: DeserializeOwned>(
    module: Module,
    function: &'static str,
    args: &impl Serialize,
) -> Result<T, Unavailable> {
    let loader = LOADER.get().ok_or(Unavailable::NotLoaded)?;
    output_of(function, (loader.call_in_worker)(module, function, encode(args)).await?)
}

fn output_of<T: DeserializeOwned>(function: &'static str, reply: Option<String>) -> Result<T, Unavailable> {
    reply.and_then(|reply| decode(&reply)).ok_or(Unavailable::OtherVersion(function))
}

#[doc(hidden)]
pub fn encode(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default()
}

/// What crosses has been held to the limit on depth already, and its envelope adds a few levels.
#[doc(hidden)]
pub fn decode<T: DeserializeOwned>(json: &str) -> Option<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).ok()
}

/// An argument's type, and what a module holds in order to pass one.
#[doc(hidden)]
pub trait Argument<'a> {
    type Owned: DeserializeOwned;

    fn lend(owned: &'a Self::Owned) -> Self;
}

impl<'a, T: ToOwned<Owned: DeserializeOwned> + ?Sized> Argument<'a> for &'a T {
    type Owned = T::Owned;

    fn lend(owned: &'a T::Owned) -> Self {
        owned.borrow()
    }
}

impl Argument<'_> for usize {
    type Owned = Self;

    fn lend(owned: &Self) -> Self {
        *owned
    }
}
