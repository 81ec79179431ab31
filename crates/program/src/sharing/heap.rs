//! The lists, dicts and sets that a plan may make, and which lie inside which.

use std::collections::{BTreeSet, HashSet};

/// The objects that a value may be, by number. A number, text or `None` is none.
pub(super) type Objects = BTreeSet<usize>;
/// With the key or position, where that is written out.
pub(super) type Part = (Option<String>, Objects);

#[derive(Default)]
struct Object {
    parts: Vec<Part>,
    is_made_here: bool,
    is_list: bool,

    /// It has each of its parts many times, as `[[]] * 3` does.
    repeats: bool,
    /// For one item of a loop: the objects that it is one of.
    is_one_of: Objects,
    /// Once that loop has ended, nothing tells the item from the others.
    is_past: bool,
}

#[derive(Default)]
pub(super) struct Heap(Vec<Object>);

impl Heap {
    fn add(&mut self, object: Object) -> Objects {
        self.0.push(object);
        [self.0.len() - 1].into()
    }

    pub fn made(&mut self, parts: Vec<Part>, is_list: bool) -> Objects {
        self.add(Object { parts, is_made_here: true, is_list, ..Object::default() })
    }

    pub fn holding(&mut self, parts: Objects, is_list: bool) -> Objects {
        self.made(vec![(None, parts)], is_list)
    }

    /// A reply, or anything else that may as well be a number. Its parts come into being as they are asked for.
    pub fn unknown(&mut self) -> Objects {
        self.add(Object::default())
    }

    /// What comes of an operator or a slice: a new whole with the parts of these.
    pub fn copy_of(&mut self, wholes: &Objects, repeats: bool) -> Objects {
        let parts = vec![(None, self.parts(wholes, None))];
        let is_list = wholes.iter().any(|whole| self.0[*whole].is_list);
        self.add(Object { parts, is_made_here: self.any_made_here(wholes), is_list, repeats, ..Object::default() })
    }

    /// One item of a loop, which is another than those of its earlier rounds.
    pub fn one_of(&mut self, all: &Objects) -> Objects {
        if self.any_made_here(all) {
            return all.clone();
        }
        let parts = vec![(None, self.parts(all, None))];
        self.add(Object { parts, is_one_of: self.with_originals(all), ..Object::default() })
    }

    pub fn end_loop(&mut self, items: &Objects) {
        items.iter().for_each(|item| self.0[*item].is_past = true);
    }

    pub fn any_made_here(&self, objects: &Objects) -> bool {
        objects.iter().any(|object| self.0[*object].is_made_here)
    }

    pub fn are_lists(&self, objects: &Objects) -> bool {
        !objects.is_empty() && objects.iter().all(|object| self.0[*object].is_list)
    }

    /// Every whole has a part to give, so that a change to that is never without a holder.
    pub fn parts(&mut self, wholes: &Objects, key: Option<&str>) -> Objects {
        let mut found = Objects::new();
        for &whole in wholes {
            let suits = |(own, _): &&Part| own.is_none() || key.is_none() || own.as_deref() == key;
            let mut own: Objects =
                self.0[whole].parts.iter().filter(suits).flat_map(|(_, parts)| parts).copied().collect();
            if own.is_empty() {
                own = self.unknown();
                let key = key.filter(|_| self.0[whole].is_made_here).map(str::to_owned);
                self.0[whole].parts.push((key, own.clone()));
            }
            found.extend(own);
        }
        found
    }

    pub fn put(&mut self, wholes: &Objects, key: Option<&str>, parts: &Objects) {
        self.with_originals(wholes)
            .iter()
            .for_each(|whole| self.0[*whole].parts.push((key.map(str::to_owned), parts.clone())));
    }

    pub fn with_originals(&self, objects: &Objects) -> Objects {
        objects.iter().flat_map(|object| &self.0[*object].is_one_of).chain(objects).copied().collect()
    }

    /// In how many places a value has one of `wanted`, up to two.
    pub fn places(&self, value: &Objects, wanted: &Objects) -> usize {
        let (mut seen, mut open) = (HashSet::new(), Vec::from_iter(value.iter().map(|object| (*object, None))));
        let mut places = HashSet::new();
        while let Some((next, place)) = open.pop() {
            let object = &self.0[next];
            if wanted.contains(&next) || (object.is_past && !object.is_one_of.is_disjoint(wanted)) {
                places.insert((next, place));
            }
            if seen.insert(next) {
                for (key, parts) in &object.parts {
                    open.extend(parts.iter().map(|part| (*part, Some((next, key)))));
                }
            }
        }
        // What comes from outside stands for many objects, so only those that the plan has made count as places.
        let is_own = |place: &Option<(usize, _)>| place.is_some_and(|(whole, _)| self.0[whole].is_made_here);
        let own = Vec::from_iter(places.iter().filter(|(_, place)| is_own(place)));
        let is_repeated = own.iter().any(|(object, place)| {
            self.0[*object].is_made_here && place.is_some_and(|(whole, _)| self.0[whole].repeats)
        });
        let is_twice = own.iter().any(|(object, place)| {
            own.iter().any(|(other, elsewhere)| object == other && is_beside(*place, *elsewhere, &self.0, value))
        });
        usize::from(!places.is_empty()) + usize::from(is_repeated || is_twice)
    }
}

/// Whether both places are in the value at once. Two that it may be in by different branches are not.
fn is_beside(
    one: Option<(usize, &Option<String>)>,
    other: Option<(usize, &Option<String>)>,
    all: &[Object],
    value: &Objects,
) -> bool {
    let (Some((one, key)), Some((other, other_key))) = (one, other) else { return false };
    let are_named = key.is_some() && other_key.is_some();
    let are_siblings = || {
        let is_under_key = |whole: &Object, part: usize| {
            whole.parts.iter().position(|(key, parts)| key.is_some() && parts.contains(&part))
        };
        value.iter().any(|whole| {
            is_under_key(&all[*whole], one).zip(is_under_key(&all[*whole], other)).is_some_and(|(a, b)| a != b)
        })
    };
    if one == other { are_named && key != other_key } else { are_siblings() }
}
