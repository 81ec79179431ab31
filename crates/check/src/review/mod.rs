//! What a workflow would reach if it ran.

mod reads;
mod targets;

use indexmap::IndexSet;
use planwire_builtin::{Effect, MAILING, address};
use planwire_document::{Document, Step, http::SecretName};
use planwire_language::{Part, Template, literal};
use serde::Serialize;
use url::Url;

pub use self::reads::{reads, unused_hosts};
pub use self::targets::{Target, TargetError, Targets, Unbound};

/// Each list is in the order of the steps, without repeats.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Review {
    /// Origins, such as `https://api.example.com`, or a sentence for a step that may call any host.
    pub hosts: Vec<String>,
    pub writes: Vec<Write>,
    pub secrets: Vec<SecretName>,
}

/// A step whose method may change something, whatever its tool claims in `read_only`. Any MCP call may.
/// For `save_file` and `set_state`, `method` says what they do, and `url` is the name or key.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Write {
    pub step: String,
    pub method: String,
    pub url: String,
}

/// Stands among the hosts for the one that the user has chosen, which a document cannot name.
pub const MODEL_SERVER: &str = "Your model server";

/// Stands among the hosts for that of a mail account, which a document cannot name either.
pub const MAIL_SERVER: &str = "Your mail server";

/// Begins the entry for a step that may call any host, before the reason.
pub const ANY_HOST: &str = "Any host: ";

const NAMED_LATER: &str = "(named at run time)";
const SAVING: &str = "SAVE FILE";
const STORING: &str = "STORE STATE";

impl Write {
    /// Whether it goes to a server, and not to a file or the stored state.
    pub fn is_sent(&self) -> bool {
        ![SAVING, STORING].contains(&self.method.as_str())
    }
}

/// What a person should see before running or publishing a workflow that someone else wrote. Its polls count.
pub fn review(document: &Document, base: Option<&Url>) -> Result<Review, Unbound> {
    Ok(Review::of(document, &Targets::with_polls(document, base, &[])?, base))
}

/// As [`review`], of what one run reaches, which needs no poll.
pub fn review_of_run(document: &Document, base: Option<&Url>) -> Result<Review, Unbound> {
    Ok(Review::of(document, &Targets::of(document, base, &[])?, base))
}

impl Review {
    /// Whether the workflow reaches nothing outside the run, so that there is nothing to show.
    pub fn is_empty(&self) -> bool {
        self.hosts.is_empty() && self.writes.is_empty()
    }

    pub fn of(document: &Document, targets: &Targets, base: Option<&Url>) -> Self {
        let (mut hosts, mut secrets, mut writes) = (IndexSet::new(), IndexSet::new(), Vec::new());
        for (id, step) in &targets.steps {
            hosts.extend(document.tool(step.name()).filter(|tool| tool.needs_model()).map(|_| MODEL_SERVER.to_owned()));
            if let Some(effect) = document.tool(step.name()).and_then(|tool| tool.effect()) {
                hosts.extend(host_of(effect, id, step, base));
                writes.extend(write_of(effect, id, step));
            }
            let Some((tool, binding)) = document.tool(step.name()).zip(targets.get(step.name())) else { continue };
            hosts.extend(binding.origin());
            secrets.extend(binding.secrets());
            let (method, url) = match binding {
                Target::Workflow(_) => continue,
                Target::Http(_) if tool.has_safe_method() => continue,
                Target::Http(http) => (http.method.clone(), http.address()),
                Target::Mcp(mcp) => ("MCP".to_owned(), format!("{} at {}", mcp.name, mcp.server.address())),
            };
            writes.push(Write { step: id.clone(), method, url });
        }
        Self { hosts: hosts.into_iter().collect(), writes, secrets: secrets.into_iter().collect() }
    }
}

fn host_of(effect: Effect, id: &str, step: &Step, base: Option<&Url>) -> Option<String> {
    let any = || format!("{ANY_HOST}step {id} decides at run time");
    let argument = match effect {
        Effect::Fetch { address } => address,
        Effect::SendMail { .. } => return Some(MAIL_SERVER.to_owned()),
        _ => return None,
    };
    // An agent's model writes what is not fixed.
    let Some(written) = step.args()[argument].as_str() else { return Some(any()) };
    let origin = |url: &str| address(url, base).ok().map(|url| url.origin().ascii_serialization());
    let Some(template) = Template::parse(written) else { return origin(written) };
    let start = if let Some(Part::Text(start)) = template.parts.first() { start } else { "" };
    // The written start settles the host only if a wired value can neither lengthen nor replace it.
    let [one, other] = ["a.invalid/", "/b.invalid/"].map(|rest| origin(&format!("{start}{rest}")));
    Some(one.filter(|one| other.as_ref() == Some(one)).unwrap_or_else(any))
}

fn write_of(effect: Effect, id: &str, step: &Step) -> Option<Write> {
    let (method, argument) = match effect {
        Effect::SaveFile { name } => (SAVING, name),
        Effect::WriteState { key } => (STORING, key),
        Effect::MakeImage => {
            let url = "on your model server, and save it".to_owned();
            return Some(Write { step: id.to_owned(), method: "CREATE IMAGE".to_owned(), url });
        }
        Effect::SendMail { account, recipients } => {
            let account = literal(&step.args()[account]).unwrap_or(NAMED_LATER);
            let url = format!("to {}, from the account {account}", addressees(step, recipients));
            return Some(Write { step: id.to_owned(), method: MAILING.to_owned(), url });
        }
        Effect::ReadClock | Effect::Fetch { .. } | Effect::Search | Effect::ReadState { .. } => return None,
    };
    let name = literal(&step.args()[argument]).unwrap_or(NAMED_LATER);
    Some(Write { step: id.to_owned(), method: method.to_owned(), url: name.to_owned() })
}

/// Copies count, since a mail that goes to someone else as well is what a review is there to show.
fn addressees(step: &Step, arguments: &[&str]) -> String {
    let given = arguments.iter().map(|argument| &step.args()[argument]).filter(|value| !value.is_null());
    let each = given.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    let named = Vec::from_iter(each.map(|value| literal(value).unwrap_or(NAMED_LATER)));
    if named.is_empty() { NAMED_LATER.to_owned() } else { named.join(", ") }
}
