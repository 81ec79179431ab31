//! The `planwire` program: the engine in a terminal, and a small local server.

mod cluster;
mod commands;
mod host;
mod input;
mod knowledge;
mod mail;
mod model;
mod output_folder;
mod outside;
mod programs;
mod replace;
mod saved;
mod secrets;
mod serve;
mod signing_in;
mod stdio;
mod terminal;
mod tools;
mod vault;

use std::process::ExitCode;

use clap::Parser;
use tokio::task::LocalSet;

use crate::commands::{
    backup, check, connect, eval, import, link, mcp, moving, plan, revise, run, runs, schema, test, worker,
};
use crate::terminal::Failure;

/// Check, plan, run and serve Planwire workflows.
#[derive(Parser)]
#[command(
    name = "planwire",
    version,
    after_help = "Exit status: 0 fine; 1 the workflow has errors, could not be planned, or failed; \
                  2 bad usage or unreadable input."
)]
enum Command {
    /// Report what is wrong with a workflow
    Check(check::Args),
    /// Run a workflow and print its result
    Run(Box<run::Args>),
    /// Run a workflow's test cases, and show how each result differs from what it expects
    Test(test::Args),
    /// Sign in to an API or add a mail account, and list, test or remove such connections
    Connect(Box<connect::Args>),
    /// Have a model plan a task, and print the workflow
    Plan(plan::Args),
    /// Measure the planner on a data set of tasks with gold plans
    Eval(eval::Args),
    /// Have a model change a workflow, by an instruction or until its tests pass, and print it
    Revise(Box<revise::Args>),
    /// Print any supported format, or an app of the library, as a document
    Import(import::Args),
    /// Serve workflows as MCP tools over stdio, or print an MCP server's tools as a document
    Mcp(Box<mcp::Args>),
    /// Print the JSON Schema of a workflow document, for editors
    Schema,
    /// Print a workflow's share link
    Link(link::Args),
    /// Serve the app and the sample API. With --data, also run workflows on their triggers
    Serve(Box<serve::Args>),
    /// Carry out the runs of servers that have --temporal
    Worker(Box<worker::Args>),
    /// Print a server's runs as JSON
    Runs(Box<runs::Args>),
    /// Copy a server's data, also while it is running
    Backup(backup::Args),
    /// Copy a server's data into a Postgres database, for servers and workers on several machines
    Move(moving::Args),
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check(args) => check::check(&args),
        Command::Run(args) => block_on(run::run(*args)),
        Command::Test(args) => block_on(test::test(args)),
        Command::Connect(args) => block_on(connect::connect(&args)),
        Command::Plan(args) => block_on(plan::plan(&args)),
        Command::Eval(args) => block_on(eval::eval(&args)),
        Command::Revise(args) => block_on(revise::revise(&args)),
        Command::Import(args) => import::import(&args),
        Command::Mcp(args) => block_on(mcp::mcp(*args)),
        Command::Schema => schema::schema(),
        Command::Link(args) => link::link(&args),
        Command::Serve(args) => block_on(serve::serve(*args)),
        Command::Worker(args) => block_on(worker::worker(*args)),
        Command::Runs(args) => runs::runs(&args),
        Command::Backup(args) => backup::backup(&args),
        Command::Move(args) => block_on(moving::move_data(&args)),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            terminal::note(&failure.to_string());
            failure.exit_code()
        }
    }
}

fn block_on(command: impl Future<Output = Result<(), Failure>>) -> Result<(), Failure> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Failure::failed)?;
    LocalSet::new().block_on(&runtime, command)
}
