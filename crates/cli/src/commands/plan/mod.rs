//! `planwire plan`: a task made into a workflow by a model, or drafted without one.

mod apps;

use std::path::PathBuf;

use planwire_connect::host::Host;
use planwire_connect::model::Client;
use planwire_connect::provider::{ModelSettings, Progress};
use planwire_document::{Document, draft_label::Label};
use planwire_import as import;
use planwire_plan::{self as plan, Event, Lookups, Options, Outcome, Plan, Sought};
use url::Url;

use crate::host::{NativeHost, interrupted, machine_zone};
use crate::input;
use crate::model::{ModelArgs, PlannerArgs};
use crate::secrets::SecretArgs;
use crate::terminal::{Failure, describe, note, print};

#[derive(clap::Args)]
pub struct Args {
    /// What the workflow should do, in plain words
    task: String,
    /// The tools to plan with, and the input and output schemas if it has them
    #[arg(long, value_name = "FILE")]
    tools: Option<PathBuf>,
    /// Plan with an app of the library too, such as slack; may be repeated
    #[arg(long, value_name = "NAME")]
    app: Vec<String>,
    /// Take the plan of a workflow there that has the same task, schemas and tools, and ask no model
    #[arg(long, value_name = "FILE_OR_DIR")]
    reuse: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    planner: PlannerArgs,
    /// Find tools in a large catalog by meaning too, with this model of the same server
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    embedding_model: Option<String>,
    /// Let the model call tools that only read (GET and HEAD), to look something up
    #[arg(long)]
    lookups: bool,
    /// What a tool's relative URL resolves against in a lookup
    #[arg(long, value_name = "URL", requires = "lookups")]
    base_url: Option<Url>,
    #[command(flatten)]
    secrets: SecretArgs,
}

pub async fn plan(args: &Args) -> Result<(), Failure> {
    let own = args.tools.as_ref().map(|file| input::open(file, None, &import::Options::default())).transpose()?;
    let catalog = apps::added_to(own.unwrap_or_default(), &args.app)?;
    apps::report_lacking(&args.task, &catalog)?;
    if args.tools.is_none() && args.app.is_empty() {
        return Err(Failure::usage("Give the tools to plan with: --tools FILE, --app NAME, or both."));
    }
    if let Some(place) = &args.reuse
        && let Some(plan) = crate::saved::find(place, &args.task, &catalog)?
    {
        return print(&plan.document.export());
    }
    let outcome = if args.model.is_none() {
        plan::draft_in(machine_zone(), &args.task, &catalog)
    } else {
        ask_model(args, &catalog).await?
    };
    outcome.remarks().iter().for_each(|remark| note(remark));
    if let Some(plan) = outcome.plan {
        if let Some(label) = Label::of(&plan.document) {
            report_draft(&label, &plan);
        }
        print(&plan.document.export())?;
    }
    outcome.failure.map_or(Ok(()), |error| Err(error.into()))
}

fn report_draft(label: &Label, plan: &Plan) {
    note(match label.values_by_model {
        true => {
            "This is a draft: the steps come from matching words, and the model only found values. Read it before you run it."
        }
        false => "This is a draft made without a model. Read it before you run it.",
    });
    label.remarks().iter().for_each(|remark| note(remark));
    if plan.document.steps().iter().any(|step| step.keys().approve == Some(true)) {
        note("Each of its writes needs approval.");
    }
    plan.diagnostics.iter().for_each(|diagnostic| note(&describe(diagnostic)));
}

async fn ask_model(args: &Args, catalog: &Document) -> Result<Outcome, Failure> {
    let (mut settings, host) = (args.model.settings()?, NativeHost::embedding_with(args.embedding_model.clone()));
    let lookups = Lookups { base: args.base_url.clone(), secrets: args.secrets.read()? };
    let options = Options { lookups: args.lookups.then_some(lookups), ..args.planner.options() };
    let planning = async {
        if settings.model.is_empty() {
            settings.model = only_model(&host, &settings).await?;
        }
        Ok(plan::plan_with(&host, &settings, &options, &args.task, catalog, |event| report(&event, &settings.model))
            .await)
    };
    tokio::select! {
        outcome = planning => outcome,
        () = interrupted() => Err(Failure::Cancelled("Planning")),
    }
}

pub async fn only_model(host: &dyn Host, settings: &ModelSettings) -> Result<String, Failure> {
    match Client::new(host, settings).models().await.map_err(Failure::failed)?.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Failure::usage("The server lists no model. Add one to it, or name one with --model.")),
        several => Err(Failure::usage(format!("Choose a model with --model. The server has: {}", several.join(", ")))),
    }
}

pub fn report(event: &Event, model: &str) {
    match event {
        Event::Started(attempt) if attempt.number == 1 => note(&format!("Asking {model} for a plan")),
        Event::Started(attempt) => note(&format!("Asking again (call {})", attempt.number)),
        Event::Mended(fixes) => fixes.iter().for_each(|fix| note(&format!("Fixed without the model: {fix}"))),
        // The draft's label says this and more.
        Event::Drafted(_) => {}
        Event::LookedUp { call, result } => match Sought::by(call) {
            Sought::Shortlist => {}
            Sought::Tools if result.is_empty() => note(&format!("Searched: {call} found nothing")),
            Sought::Tools => note(&format!("Searched: {call} found {result}")),
            Sought::Details | Sought::Data => note(&format!("Looked up: {call}")),
        },
        Event::Shortlisted { kept, of } => note(&format!("Showing the model {kept} of {of} tools")),
        Event::Progress(Progress::Retry(reason)) => note(reason),
        Event::Progress(Progress::Text(_) | Progress::Thinking(_)) => {}
        Event::Finished(attempt) => {
            // The failure of a request that got no reply ends the planning, and is told then.
            attempt.failure.iter().filter(|_| !attempt.reply.is_empty()).for_each(|failure| note(failure));
            attempt.diagnostics.iter().for_each(|diagnostic| note(&describe(diagnostic)));
        }
    }
}
