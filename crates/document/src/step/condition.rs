//! The keys of a step that hold references: conditions, and the wires of loops.

use planwire_language::{Reference, Template};
use planwire_value::{Path, compare::Op};
use schemars::JsonSchema;
use serde_json::Value;

use crate::keys::{KeyFault, Place, Read, keys};

/// A value as it is written, which may hold references, and its place in the step.
#[derive(Debug, Clone, PartialEq)]
pub struct Operand {
    pub at: Path,
    pub value: Value,
}

impl Operand {
    /// The one reference that is all of it, if it is no more than that.
    pub fn reference(&self) -> Option<Reference> {
        let template = Template::parse(self.value.as_str()?)?;
        match template.whole()?.alternatives.as_slice() {
            [only] => only.reference().cloned(),
            _ => None,
        }
    }
}

/// `null` is a value here.
impl Read for Operand {
    fn read(place: &Place<'_>, _: &mut Vec<KeyFault>) -> Option<Self> {
        Some(Self { at: place.at.clone(), value: place.value.clone() })
    }

    fn read_key(object: &Place<'_>, key: &str, wanted: Option<&str>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        let side = object.child(key, wanted);
        side.expect(object.value.get(key), "a value or a reference", faults).and_then(|_| Self::read(&side, faults))
    }
}

/// One whole reference, such as `source: STEP.output.field`.
#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(with = "String", extend("pattern" = "source:"))]
pub struct Wire(pub Operand);

impl Read for Wire {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        let template = place.value.as_str().and_then(Template::parse).filter(|text| text.whole().is_some());
        place.expect(template, "a reference to a boolean, or an object with `left`, `op`, `right`", faults)?;
        Operand::read(place, faults).map(Self)
    }
}

/// A reference to a boolean, or a comparison.
#[derive(Debug, Clone, PartialEq, JsonSchema)]
#[schemars(untagged)]
pub enum Condition {
    Flag(#[schemars(with = "Wire")] Operand),
    #[schemars(with = "Comparison")]
    Compare {
        left: Operand,
        op: Op,
        right: Operand,
    },
}

impl Read for Condition {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        match place.value.is_object() {
            true => {
                Comparison::read(place, faults).map(|Comparison { left, op, right }| Self::Compare { left, op, right })
            }
            false => Wire::read(place, faults).map(|Wire(flag)| Self::Flag(flag)),
        }
    }
}

keys! {
    Whole,
    #[schemars(deny_unknown_fields)]
    pub struct Comparison {
        /// A value or a reference.
        #[schemars(with = "Value")]
        left: Operand,
        /// How the two are compared.
        #[schemars(with = "String", extend("enum" = Op::ALL.map(Op::word)))]
        op: Op,
        /// A value or a reference.
        #[schemars(with = "Value")]
        right: Operand,
    }
}

impl Read for Op {
    fn read(place: &Place<'_>, faults: &mut Vec<KeyFault>) -> Option<Self> {
        let wanted = format!("one of {}", Self::ALL.map(Self::word).join(", "));
        place.expect(place.value.as_str().and_then(Self::named), &wanted, faults)
    }
}
