//! `planwire eval`: the planner measured on a public data set.

use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    sync::Arc,
};

use planwire_check::has_errors;
use planwire_connect::provider::ModelSettings;
use planwire_document::Tool;
use planwire_plan::evaluate::{self, DataSet, Sample, Totals, nestful, nestools};
use planwire_plan::{self as plan, Outcome, PlanError, matcher};
use planwire_value::text::decode;
use serde_json::{Value, json};

use super::plan::only_model;
use crate::host::{NativeHost, interrupted};
use crate::model::{ModelArgs, PlannerArgs};
use crate::terminal::{Failure, note, print_json};

/// Tasks that need no model go by too quickly for a line each.
const QUIET_TASKS: usize = 50;

#[derive(clap::Args)]
pub struct Args {
    /// A folder with NesTools' samples.jsonl, or with NESTFUL's SET-spec.json and SET-data.json files
    data_dir: PathBuf,
    /// Tasks at an even index are for tuning, and those at an odd one for reporting
    #[arg(long, value_enum, default_value = "report")]
    part: Part,
    /// Take only the part's first N tasks
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Offer this many tools: the task's own, and others of the set. 0 offers only its own
    #[arg(long, value_name = "N", default_value_t = 0)]
    tools_per_task: usize,
    /// Do not plan, but measure how often a shortlist of N holds all of a task's tools
    #[arg(long, value_name = "N")]
    shortlist: Option<usize>,
    /// Write one line of JSON for each task to this file
    #[arg(long, value_name = "FILE")]
    details: Option<PathBuf>,
    #[command(flatten)]
    model: ModelArgs,
    #[command(flatten)]
    planner: PlannerArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Tune,
    Report,
    All,
}

impl Part {
    fn has(self, index: usize) -> bool {
        match self {
            Self::Tune => index.is_multiple_of(2),
            Self::Report => !index.is_multiple_of(2),
            Self::All => true,
        }
    }
}

#[derive(Default)]
struct Tally {
    tasks: usize,
    scores: Totals,
    valid: usize,
    shortlisted: usize,
    model_calls: usize,
    tokens_in: u64,
    tokens_out: u64,
}

pub async fn eval(args: &Args) -> Result<(), Failure> {
    let sets = read_sets(&args.data_dir)?;
    let mut tally = Tally::default();
    let ending = tokio::select! {
        biased;
        () = interrupted() => Err(Failure::Cancelled("The evaluation")),
        ending = measure(args, &sets, &mut tally) => ending,
    };
    // What a long run measured before it was stopped is still worth having.
    if tally.tasks > 0 {
        print_json(&tally.json(args))?;
    }
    ending
}

async fn measure(args: &Args, sets: &[(String, DataSet)], tally: &mut Tally) -> Result<(), Failure> {
    let tasks = sets.iter().flat_map(|(name, set)| set.samples.iter().enumerate().map(move |task| (name, set, task)));
    let tasks: Vec<_> =
        tasks.filter(|(_, _, (index, _))| args.part.has(*index)).take(args.limit.unwrap_or(usize::MAX)).collect();
    if tasks.is_empty() {
        return Err(Failure::usage("That leaves no task to measure. Change --part or --limit."));
    }
    let host = NativeHost::default();
    let mut settings =
        (args.shortlist.is_none() && !args.model.is_none()).then(|| args.model.settings()).transpose()?;
    if let Some(settings) = settings.as_mut().filter(|settings| settings.model.is_empty()) {
        settings.model = only_model(&host, settings).await?;
    }
    let unwritable = |error| Failure::usage(format!("Cannot write the file of --details: {error}."));
    let mut details = args.details.as_ref().map(File::create).transpose().map_err(unwritable)?;

    for &(name, set, (index, sample)) in &tasks {
        let offered = set.offered(index, args.tools_per_task);
        let result = match args.shortlist {
            Some(most) => tally.add_shortlist(sample, &offered, most),
            None => tally.add_plan(sample, &plan_one(args, &host, settings.as_ref(), sample, &offered).await?),
        };
        tally.tasks += 1;
        if let Some(file) = &mut details {
            let line =
                json!({"set": name, "index": index, "task": sample.task, "offered": offered.len(), "result": result});
            file.write_all(format!("{line}\n").as_bytes()).map_err(unwritable)?;
        }
        if settings.is_some() || tally.tasks.is_multiple_of(QUIET_TASKS) {
            note(&format!(
                "{} of {} tasks, {} right",
                tally.tasks,
                tasks.len(),
                tally.scores.right_graphs + tally.shortlisted
            ));
        }
        // Work with no model never waits, so Ctrl-C would not be seen.
        tokio::task::yield_now().await;
    }
    Ok(())
}

async fn plan_one(
    args: &Args,
    host: &NativeHost,
    settings: Option<&ModelSettings>,
    sample: &Sample,
    offered: &[Arc<Tool>],
) -> Result<Outcome, Failure> {
    let catalog = evaluate::catalog(offered).map_err(Failure::usage)?;
    let Some(settings) = settings else { return Ok(plan::draft(&sample.task, &catalog)) };
    let outcome = plan::plan_with(host, settings, &args.planner.options(), &sample.task, &catalog, |_| {}).await;
    match &outcome.failure {
        // A server that does not answer says nothing about the planner, and must not be scored as its miss.
        Some(PlanError::Model(error)) if outcome.attempts.iter().all(|attempt| attempt.reply.is_empty()) => {
            Err(Failure::failed(error.clone()))
        }
        _ => Ok(outcome),
    }
}

impl Tally {
    fn add_shortlist(&mut self, sample: &Sample, offered: &[Arc<Tool>], most: usize) -> Value {
        let tools: Vec<&Tool> = offered.iter().map(AsRef::as_ref).collect();
        let list: Vec<&str> =
            matcher::shortlist(&sample.task, &tools, most).into_iter().map(|index| tools[index].name()).collect();
        let missed: Vec<&str> =
            sample.tools.iter().map(|tool| tool.name()).filter(|name| !list.contains(name)).collect();
        self.shortlisted += usize::from(missed.is_empty());
        json!({"shortlist": list, "missed": missed})
    }

    fn add_plan(&mut self, sample: &Sample, outcome: &Outcome) -> Value {
        let steps: Vec<Value> =
            outcome.plan.iter().flat_map(|plan| plan.document.steps()).map(|step| step.json().clone()).collect();
        let is_valid = !steps.is_empty() && outcome.plan.as_ref().is_some_and(|plan| !has_errors(&plan.diagnostics));
        let score = evaluate::score(&steps, &sample.steps);
        self.scores.add(&score);
        self.valid += usize::from(is_valid);
        self.model_calls += outcome.attempts.len();
        for usage in outcome.attempts.iter().filter_map(|attempt| attempt.usage) {
            self.tokens_in += usage.input;
            self.tokens_out += usage.output;
        }
        let failure = outcome.failure.as_ref().map(ToString::to_string);
        json!({"valid": is_valid, "score": score, "failure": failure, "steps": steps, "gold": sample.steps, "attempts": outcome.attempts})
    }

    fn json(&self, args: &Args) -> Value {
        if let Some(most) = args.shortlist {
            return json!({"tasks": self.tasks, "shortlist": most, "all_tools_listed": Totals::share(self.shortlisted, self.tasks)});
        }
        let mut report = self.scores.json();
        report["valid"] = Totals::share(self.valid, self.tasks);
        report["model_calls"] = self.model_calls.into();
        report["tokens"] = json!({"input": self.tokens_in, "output": self.tokens_out});
        report
    }
}

/// Each set in the folder, with its name.
fn read_sets(folder: &Path) -> Result<Vec<(String, DataSet)>, Failure> {
    let read = |path: &Path| {
        let bytes = fs::read(path).map_err(|error| Failure::unreadable(path, error))?;
        let text = decode(&bytes).map(String::from);
        text.ok_or_else(|| Failure::unreadable(path, "it is not UTF-8 text"))
    };
    let entries = fs::read_dir(folder).map_err(|error| Failure::unreadable(folder, error))?;
    let mut names: Vec<String> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    let mut sets = Vec::new();
    for name in names {
        let path = folder.join(&name);
        let (set, data) = match name.strip_suffix("-data.json") {
            Some(set) => (set, nestful::read(&read(&folder.join(format!("{set}-spec.json")))?, &read(&path)?)),
            None if name == "samples.jsonl" => ("nestools", nestools::read(&read(&path)?)),
            None => continue,
        };
        sets.push((set.to_owned(), data.map_err(|problem| Failure::unreadable(&path, problem))?));
    }
    if sets.is_empty() {
        let problem = "it has neither NesTools' samples.jsonl nor NESTFUL's SET-spec.json and SET-data.json";
        return Err(Failure::unreadable(folder, problem));
    }
    Ok(sets)
}
