//! Judging `when`, `unless` and `until`.

use planwire_document::step::{Condition, Operand, StepKeys};
use planwire_value::schema::excerpt;
use serde_json::Value;

use crate::resolve::{Resolver, Unresolved};

pub(super) struct Verdict {
    pub holds: bool,
    /// The condition with its values, such as "`a.output.n` (3) > 5".
    told: String,
}

/// Lets the step run, or says why it is skipped.
pub(super) fn admit(control: &StepKeys, resolver: &Resolver<'_>) -> Result<(), Unresolved> {
    for (key, condition, wanted) in [("when", &control.when, true), ("unless", &control.unless, false)] {
        let Some(condition) = condition else { continue };
        let Verdict { holds, told } = judge(key, condition, resolver)?;
        if holds != wanted {
            return Err(Unresolved::Skipped(format!("Its `{key}` is {holds}: {told}.")));
        }
    }
    Ok(())
}

pub(super) fn judge(key: &str, condition: &Condition, resolver: &Resolver<'_>) -> Result<Verdict, Unresolved> {
    let tell = |operand: &Operand, value: &Value| match operand.reference() {
        Some(reference) => format!("`{reference}` ({})", excerpt(value)),
        None => excerpt(value),
    };
    match condition {
        Condition::Flag(flag) => {
            let value = resolver.operand(flag)?;
            let told = tell(flag, &value);
            match *value {
                Value::Bool(holds) => Ok(Verdict { holds, told }),
                _ => Err(Unresolved::Failed(format!("`{key}` needs true or false, and got {told}."))),
            }
        }
        Condition::Compare { left, op, right } => {
            let (one, other) = match (resolver.operand(left), resolver.operand(right)) {
                (_, Err(skip @ Unresolved::Skipped(_))) => return Err(skip),
                (one, other) => (one?, other?),
            };
            let told = format!("{} {} {}", tell(left, &one), op.word(), tell(right, &other));
            match op.holds(&one, &other) {
                Some(holds) => Ok(Verdict { holds, told }),
                None => Err(Unresolved::Failed(format!(
                    "`{key}` cannot judge {told}: the types of the two sides do not suit `{}`.",
                    op.word()
                ))),
            }
        }
    }
}
