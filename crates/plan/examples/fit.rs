//! Fits the matcher's weights to the tuning part of NesTools, by a search along one weight at a time.

use std::{env, error::Error, fs, path::Path, process::ExitCode, sync::Arc};

use planwire_check::wiring::weights::{self, Weight};
use planwire_document::{Document, Tool};
use planwire_plan::{
    evaluate::{Counts, Sample, Totals, catalog, nestools, score},
    matcher::{draft, shortlist},
};

const USAGE: &str = "Usage: fit DATA_DIR [--group tools|wires|literals|shortlist] [--tasks N] [--rounds N] [--write]";
const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../check/src/wiring/weights.rs");

const TOOLS_FOR_A_DRAFT: usize = 30;
const TOOLS_FOR_A_SHORTLIST: usize = 500;
const SHORTLIST_LENGTH: usize = 20;
/// One for each round, and the last for any further ones.
const STEPS: [f64; 3] = [0.4, 0.2, 0.1];
/// A smaller gain is more likely a quirk of a few tasks.
const LEAST_GAIN: f64 = 0.002;
/// Against 1 for a right one. A blank is asked for, whereas a wrong value may go unnoticed.
const COST_OF_WRONG_LITERAL: f64 = 1.0;

struct Settings {
    folder: String,
    weights: Vec<&'static Weight>,
    is_for_shortlist: bool,
    tasks: usize,
    rounds: usize,
    writes: bool,
}

impl Settings {
    fn read(mut args: impl Iterator<Item = String>) -> Option<Self> {
        let weights = [weights::TOOLS, weights::WIRES, weights::LITERALS].concat();
        let mut settings = Self {
            folder: args.next()?,
            weights,
            is_for_shortlist: false,
            tasks: usize::MAX,
            rounds: 4,
            writes: false,
        };
        while let Some(flag) = args.next() {
            match flag.as_str() {
                "--tasks" => settings.tasks = args.next()?.parse().ok().filter(|count| *count > 0)?,
                "--rounds" => settings.rounds = args.next()?.parse().ok()?,
                "--write" => settings.writes = true,
                "--group" => {
                    let group = args.next()?;
                    settings.is_for_shortlist = group == "shortlist";
                    settings.weights = Vec::from(match group.as_str() {
                        "tools" => weights::TOOLS,
                        "wires" => weights::WIRES,
                        "literals" => weights::LITERALS,
                        "shortlist" => weights::SHORTLIST,
                        _ => return None,
                    });
                }
                _ => return None,
            }
        }
        Some(settings)
    }
}

/// A task with the tools that it is offered.
type Trial<'a> = (&'a Sample, Document);

fn worth_of_drafts(trials: &[Trial<'_>]) -> f64 {
    let mut totals = Totals::default();
    for (sample, catalog) in trials {
        totals.add(&score(&draft(&sample.task, catalog).steps, &sample.steps));
    }
    let Counts { right, planned, gold } = totals.literals;
    let literals = (right as f64 - COST_OF_WRONG_LITERAL * (planned - right) as f64) / gold.max(1) as f64;
    totals.right_graphs as f64 / totals.tasks as f64 + totals.tools.f1() + totals.wires.f1() + literals
}

/// The share of the needed tools that are listed, by task.
fn worth_of_shortlists(trials: &[Trial<'_>]) -> f64 {
    let listed = |(sample, catalog): &Trial<'_>| {
        let tools: Vec<&Tool> = catalog.tools().iter().map(Arc::as_ref).collect();
        let list = shortlist(&sample.task, &tools, SHORTLIST_LENGTH);
        let is_listed = |tool: &&Arc<Tool>| list.iter().any(|&place| tools[place].name() == tool.name());
        sample.tools.iter().filter(is_listed).count() as f64 / sample.tools.len().max(1) as f64
    };
    trials.iter().map(listed).sum::<f64>() / trials.len() as f64
}

/// Moves each weight for as long as that pays.
fn search(settings: &Settings, worth: impl Fn() -> f64) {
    let mut best = worth();
    println!("At the start: {best:.4}");
    for round in 0..settings.rounds {
        let step = STEPS[round.min(STEPS.len() - 1)];
        for weight in &settings.weights {
            let start = weight.get();
            for change in [step, -step] {
                loop {
                    let kept = weight.get();
                    weight.set(((kept + change) * 100.0).round() / 100.0);
                    let reached = worth();
                    if reached < best + LEAST_GAIN {
                        weight.set(kept);
                        break;
                    }
                    best = reached;
                }
                if weight.get() != start {
                    println!("{} from {start} to {}: {best:.4}", weight.name, weight.get());
                    break;
                }
            }
        }
        println!("After round {}: {best:.4}", round + 1);
    }
}

fn rewritten(source: &str, weights: &[&Weight]) -> String {
    let line = |line: &str| {
        let name = line.split_once(" = ").map(|(name, _)| name);
        match name.zip(weights.iter().find(|weight| Some(weight.name) == name.map(str::trim))) {
            Some((name, weight)) => format!("{name} = {:?};\n", weight.get()),
            None => format!("{line}\n"),
        }
    };
    source.lines().map(line).collect()
}

fn fit(settings: &Settings) -> Result<(), Box<dyn Error>> {
    let data = nestools::read(&fs::read_to_string(Path::new(&settings.folder).join("samples.jsonl"))?)?;
    let offered = if settings.is_for_shortlist { TOOLS_FOR_A_SHORTLIST } else { TOOLS_FOR_A_DRAFT };
    // Tasks at an odd index are for reporting, and must not be seen here.
    let tuning = data.samples.iter().enumerate().step_by(2).take(settings.tasks);
    let trials = tuning.map(|(index, sample)| Ok((sample, catalog(&data.offered(index, offered))?)));
    let trials = trials.collect::<Result<Vec<Trial<'_>>, Box<dyn Error>>>()?;
    search(
        settings,
        || if settings.is_for_shortlist { worth_of_shortlists(&trials) } else { worth_of_drafts(&trials) },
    );
    if settings.writes {
        fs::write(SOURCE, rewritten(&fs::read_to_string(SOURCE)?, &settings.weights))?;
    }
    Ok(())
}

fn main() -> ExitCode {
    match Settings::read(env::args().skip(1)).ok_or(USAGE.into()).and_then(|settings| fit(&settings)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
