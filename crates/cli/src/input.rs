//! Workflows and other arguments, read from files and standard input.

use planwire_import::load::Program;
use std::sync::OnceLock;
use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use planwire_document::{Document, Edit};
use planwire_import::load::{Identified, Source, identify_as, import_notes};
use planwire_import::read::decode;
use planwire_import::{Imported, LiftedSecret, LoadError, Options, Skipped, WithWays, guidance};
use planwire_value::limits::MAX_BYTES;
use url::Url;

use crate::terminal::{Failure, note};

#[derive(clap::Args)]
pub struct Workflow {
    /// A workflow (Agentflow's and Aglet's too), a plan in Python, a list of steps or tools, an API description, or a text that holds a share link; `-` reads standard input
    file: PathBuf,
    /// Supplies the tools, and the input and output schemas, that the workflow lacks; may be an API description
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    #[arg(skip)]
    lines: OnceLock<Vec<usize>>,
}

/// May import a file's text anew, knowing the tools that are to stand beside it.
pub type Reimport<'a> = &'a dyn Fn(&str, Option<&Document>) -> Result<Option<Imported>, Failure>;

const AS_IMPORTED: Reimport<'static> = &|_, _| Ok(None);

impl Workflow {
    pub fn at(file: PathBuf, tools: Option<PathBuf>) -> Self {
        Self { file, tools, lines: OnceLock::new() }
    }

    pub fn open(&self) -> Result<Document, Failure> {
        self.open_as(&Options::default(), None, AS_IMPORTED).map(|(document, _)| document)
    }

    /// Once a plan in Python has been opened, the line on which each of its steps starts.
    pub fn lines(&self) -> &[usize] {
        self.lines.get().map_or(&[], Vec::as_slice)
    }

    /// `None` for standard input.
    pub fn path(&self) -> Option<&Path> {
        (!is_standard_input(&self.file)).then_some(&self.file)
    }

    pub fn takes_standard_input(&self) -> bool {
        self.tools.iter().chain([&self.file]).any(|path| is_standard_input(path))
    }

    /// `auth` is the way to authenticate, for whichever of the files is a description of an API.
    pub fn open_as(
        &self,
        options: &Options,
        auth: Option<&str>,
        reimport: Reimport<'_>,
    ) -> Result<WithWays<Document>, Failure> {
        if is_standard_input(&self.file) && self.tools.as_deref().is_some_and(is_standard_input) {
            return Err(Failure::usage("Only one of FILE and --tools can be standard input."));
        }
        let catalog = self
            .tools
            .as_deref()
            .map(|path| open_as(path, None, options, auth, AS_IMPORTED, &OnceLock::new()))
            .transpose()?;
        let (catalog, catalog_ways) = catalog.unzip();
        let (document, mut ways) = open_as(&self.file, catalog.as_ref(), options, auth, reimport, &self.lines)?;
        ways.extend(catalog_ways.into_iter().flatten());
        Ok((document, ways))
    }
}

pub fn open(path: &Path, catalog: Option<&Document>, options: &Options) -> Result<Document, Failure> {
    open_as(path, catalog, options, None, AS_IMPORTED, &OnceLock::new()).map(|(document, _)| document)
}

/// With the ways to authenticate, if it describes an API. `auth` chooses one.
pub fn open_with_auth(path: &Path, options: &Options, auth: Option<&str>) -> Result<WithWays<Document>, Failure> {
    open_as(path, None, options, auth, AS_IMPORTED, &OnceLock::new())
}

fn open_as(
    path: &Path,
    catalog: Option<&Document>,
    options: &Options,
    auth: Option<&str>,
    reimport: Reimport<'_>,
    lines: &OnceLock<Vec<usize>>,
) -> Result<WithWays<Document>, Failure> {
    let (name, bytes) = read_named(path)?;
    let refused = |error: LoadError| Failure::Invalid { name: name.clone(), cause: error.into() };
    let (source, ways) = match identify_as(&bytes, options, auth) {
        Err(error)
            if path.extension().is_some_and(|it| it == "py")
                && let Ok(text) = decode(&bytes)
                && error != LoadError::Empty =>
        {
            (Identified::Program(Program::new(&text)), Vec::new())
        }
        identified => identified.map_err(refused)?,
    };
    if let Identified::Program(program) = source {
        let (document, starts) = program.into_document(catalog).map_err(refused)?;
        _ = lines.set(starts);
        return Ok((document, ways));
    }
    if let Identified::Flow(_) = source {
        let document = source.into_document(catalog).map_err(refused)?;
        import_notes(&document).for_each(|text| note(&format!("{name}: {text}")));
        return Ok((document, ways));
    }
    let Identified::Source(Source::Imported(imported)) = source else {
        return Ok((source.into_document(catalog).map_err(refused)?, ways));
    };
    let text = decode(&bytes).map_err(refused)?;
    let imported = reimport(&text, catalog)?.unwrap_or(imported);
    report(&name, &imported);
    let mut document = Source::Imported(imported).into_document(None).map_err(refused)?;
    let value = guidance::described(&text);
    let guiding = Edit::SetField { key: planwire_document::catalog::guidance::KEY.to_owned(), value };
    document.apply(&guiding).map_err(|error| Failure::Invalid { name: name.clone(), cause: error.into() })?;
    Ok((Source::Document(document).into_document(catalog).map_err(refused)?, ways))
}

fn report(file: &str, imported: &Imported) {
    for Skipped { what, reason } in &imported.skipped {
        note(&format!("{file}: skipped {what}: {reason}"));
    }
    for text in &imported.notes {
        note(&format!("{file}: {text}"));
    }
    for LiftedSecret { name, origin, .. } in &imported.secrets {
        note(&format!("{file}: a credential was left out. To run, set {name} and pass --secret {name}@{origin}"));
    }
    if imported.needs_base_url {
        note(&format!("{file}: this does not say which host the API is on, so its tools need --base-url."));
    }
}

/// What messages call the file, and its bytes.
pub fn read_named(path: &Path) -> Result<(String, Vec<u8>), Failure> {
    let name = if is_standard_input(path) { "standard input".to_owned() } else { path.display().to_string() };
    let bytes = read(path).map_err(|error| Failure::Unreadable { name: name.clone(), cause: error.into() })?;
    Ok((name, bytes))
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// Stops one byte past the limit, which is enough for the loader to refuse it.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> =
        if is_standard_input(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn web_address(text: &str) -> Result<Url, String> {
    let address = Url::parse(text).ok().filter(|address| matches!(address.scheme(), "http" | "https"));
    address.ok_or_else(|| "expected an address that starts with http:// or https://".to_owned())
}
