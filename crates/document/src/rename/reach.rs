//! The holders that a field's or an option's rename has reached. Those that pass a value on share its names.

use planwire_value::Path;

use super::change::Change;
use super::holder::Holder;
use super::spots::Spots;
use crate::Document;

pub(super) struct Reach<'a> {
    pub document: &'a Document,
    pub change: &'a Change,
    holders: Vec<(Holder, Spots)>,
    pub has_grown: bool,
}

impl<'a> Reach<'a> {
    pub fn new(document: &'a Document, change: &'a Change, first: &Holder, spot: &Path) -> Self {
        Self { document, change, holders: vec![(first.clone(), Spots::at(spot.clone()))], has_grown: false }
    }

    pub fn of(&self, holder: &Holder) -> Spots {
        self.holders.iter().find(|(known, _)| known == holder).map(|(_, spots)| spots.clone()).unwrap_or_default()
    }

    /// For a holder that is given values with these spots. Those pass through a schema that does not mention them.
    pub fn give(&mut self, holder: Holder, spots: &Spots) {
        self.extend(holder, spots, true);
    }

    /// For a holder whose values are wanted with these spots, or that has no use for a name that it does not declare.
    pub fn demand(&mut self, holder: Holder, spots: &Spots) {
        self.extend(holder, spots, false);
    }

    /// A schema that cannot follow is left out, so that the checker shows where the two names meet.
    fn extend(&mut self, holder: Holder, spots: &Spots, may_be_undeclared: bool) {
        if spots.is_empty() {
            return;
        }
        let schema = holder.schema(self.document);
        let can_follow = |spot: &&Path| match self.change.is_declared(self.document.schema(schema), spot) {
            [_, true] => false,
            [false, _] => may_be_undeclared,
            [true, _] => schema.is_some_and(|schema| {
                let mut changed = schema.clone();
                self.change.in_schema(&mut changed, &Spots::at((*spot).clone()));
                changed != *schema
            }),
        };
        let more: Spots = spots.paths().iter().filter(can_follow).cloned().map(Spots::at).collect();
        match self.holders.iter_mut().find(|(known, _)| *known == holder) {
            Some((_, known)) => self.has_grown |= known.add(more),
            None if more.is_empty() => {}
            None => {
                self.holders.push((holder, more));
                self.has_grown = true;
            }
        }
    }
}
