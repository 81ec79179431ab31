//! One job, from its text to its outcome.

use std::sync::atomic::AtomicBool;

use planwire_python_syntax::tree::{Form, Statement};
use serde_json::{Map, Value as Json};

use crate::{
    compile::{Compiler, parse},
    crossing::{self, Reader},
    job::{Job, Outcome, Stop},
    kept,
    library::begin_job,
    meter::{self, Halt, MOST_BITS, MOST_BYTES, MOST_LEVELS, Surroundings},
    value::{Cause, Exception, Fault, Frame, Res, Value, break_cycles},
};

pub fn run(job: &Job<'_>) -> Outcome {
    run_stoppable(job, &AtomicBool::new(false))
}

/// Gives up with [`Stop::OutOfSteps`] soon after `stop` is set. A direct call links the interpreter.
pub fn run_stoppable(job: &Job<'_>, stop: &AtomicBool) -> Outcome {
    let surroundings = Surroundings { now_ms: job.now_ms, optional: job.optional.clone() };
    meter::within(job.most_steps, stop, &surroundings, || {
        begin_job();
        let outcome = compute(job).map_err(|fault| stop_of(fault, job));
        break_cycles();
        kept::forget_if_changed();
        outcome
    })
}

fn compute(job: &Job<'_>) -> Res<Json> {
    let (program, mut compiler) = (parse(&job.code, job.form)?, Compiler::new(&job.code));
    let globals = Frame::new(0, None).captured();
    let load = |compiler: &mut Compiler| Reader::new(compiler, &globals).load(job, kept::value_of);
    match (job.form, program.body.first().map(|line| &line.statement)) {
        (Form::Value | Form::Test, Some(Statement::Expression(expression))) => {
            let code = compiler.expression(expression)?;
            load(&mut compiler)?;
            let value = code(&globals)?;
            if job.form == Form::Test { Ok(value.is_true().into()) } else { crossing::argument(&value) }
        }
        (Form::Loop, Some(Statement::For { target, over, .. })) => {
            let (over, target) = (compiler.expression(over)?, compiler.target(target)?);
            load(&mut compiler)?;
            let mut records = Vec::new();
            over(&globals)?.each(|item| {
                target.assign(&globals, item)?;
                let mut record = crossing::record()?;
                for (slot, name) in compiler.assigned() {
                    crossing::variable(name, &globals.get(slot))?.put(&mut record, name);
                }
                records.push(Json::Object(record));
                Ok(())
            })?;
            Ok(records.into())
        }
        _ => {
            let block = compiler.block(&program.body)?;
            for name in &job.wanted {
                compiler.global(name);
            }
            load(&mut compiler)?;
            block.run(&globals)?;
            record_of(job, &compiler, &globals).map(Json::Object)
        }
    }
}

fn record_of(job: &Job<'_>, compiler: &Compiler, globals: &Frame) -> Res<Map<String, Json>> {
    let mut record = Map::new();
    for (slot, (name, is_assigned)) in compiler.globals.iter().enumerate() {
        let value = globals.get(slot);
        if !value.is_absent() && (job.wanted.contains(name) || (*is_assigned && crossing::is_small_data(&value))) {
            match crossing::variable(name, &value) {
                Ok(datum) => datum.put(&mut record, name),
                Err(fault) if job.wanted.contains(name) || matches!(fault.0.0, Cause::Halted(Halt::Steps)) => {
                    return Err(fault);
                }
                Err(_) => {}
            }
        }
    }
    Ok(record)
}

fn stop_of(fault: Fault, job: &Job<'_>) -> Stop {
    let fault_value = fault.exception().cloned().map(Value::Exception);
    let (cause, line) = *fault.0;
    let exception = fault_value.and_then(|value| crossing::variable("exception", &value).ok()).map(Box::new);
    let raised = |kind: &str, message| Stop::Raised { kind: kind.to_owned(), message, line: line.max(1), exception };
    Stop::OverLimit(match cause {
        Cause::Raised(exception) => {
            return match described(&exception) {
                Ok(message) => raised(exception.class.name(), message),
                Err(other) if other.exception().is_none() => stop_of(other, job),
                Err(_) => raised(exception.class.name(), String::new()),
            };
        }
        Cause::Unsupported(message) => return raised("NotImplementedError", message),
        Cause::Halted(Halt::Steps) => return Stop::OutOfSteps(job.most_steps),
        Cause::Halted(Halt::Clock) => return Stop::NeedsClock,
        Cause::Halted(Halt::Memory) => format!("It needs more than the limit of {} GB of memory.", MOST_BYTES >> 30),
        Cause::Halted(Halt::Depth) => {
            format!("Values or calls are nested beyond the limit of {MOST_LEVELS} levels, or a value contains itself.")
        }
        Cause::Halted(Halt::Digits) => format!("An integer grew beyond the limit of {MOST_BITS} bits."),
        Cause::Halted(Halt::Pattern) => {
            "A regular expression is too large, or backtracks too much. Simplify it.".into()
        }
    })
}

fn described(exception: &Exception) -> Res<String> {
    const MOST_KEYS: usize = 20;
    let message = shortened(&exception.message()?, 10_000);
    let Some([Value::Dict(dict)]) = exception.searched.as_deref() else { return Ok(message) };
    let table = dict.read();
    let keys = table.entries().take(MOST_KEYS).map(|(key, _)| Ok(shortened(&key.repr()?, 60)));
    let keys = keys.collect::<Res<Vec<_>>>()?.join(", ");
    Ok(match table.len() {
        0 => format!("{message}. The dict is empty."),
        1..=MOST_KEYS => format!("{message}. The keys are {keys}."),
        all => format!("{message}. The keys are {keys} and {} more.", all - MOST_KEYS),
    })
}

fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
