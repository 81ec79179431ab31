//! The entries of a dict or a set, in the order of insertion.

use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    rc::Rc,
};

use hashbrown::HashTable;

use super::{
    Class, Items, Res, Text, Value,
    cycles::{Container, Watch, watch},
};
use crate::meter::{Held, afford, charge};

/// Up to this many keys are searched one by one.
const FEW: usize = 8;

/// Rows with the same keys share these, until one of them gains or loses a key.
#[derive(Clone, Default)]
struct Keys {
    /// A deleted one is `Absent`.
    list: Items,
    /// The place and the hash of each. Empty while they are few.
    index: HashTable<(u32, u32)>,
    deleted: usize,
    /// No key stands before this place.
    first: usize,
    changes: u32,
    held: Held,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Keys {
    /// With the key's hash, if that was needed.
    #[inline]
    fn find(&self, key: &Value) -> Res<(Option<usize>, Option<u32>)> {
        if self.list.len() <= FEW
            && let Value::Text(text) = key
        {
            charge(text.len() / 16)?;
            return Ok((self.list.iter().position(|it| matches!(it, Value::Text(it) if it == text)), None));
        }
        let hash = key.hash()? as u32;
        if self.list.len() <= FEW {
            for (place, other) in self.list.iter().enumerate() {
                if other.same(key)? {
                    return Ok((Some(place), Some(hash)));
                }
            }
            return Ok((None, Some(hash)));
        }
        // A large table misses the processor's cache.
        charge(if self.list.len() > 1 << 15 { 12 } else { 2 })?;
        for &(place, other) in self.index.iter_hash(spread(hash)) {
            if other == hash && self.list[place as usize].same(key)? {
                return Ok((Some(place as usize), Some(hash)));
            }
        }
        Ok((None, Some(hash)))
    }

    fn add(&mut self, key: Value, hash: Option<u32>) -> Res<()> {
        self.list.push(key)?;
        self.changes = self.changes.wrapping_add(1);
        match hash {
            _ if self.list.len() <= FEW => Ok(()),
            Some(hash) if self.list.len() > FEW + 1 => {
                self.enter(self.list.len() - 1, hash);
                Ok(())
            }
            _ => self.index_all(),
        }
    }

    fn enter(&mut self, place: usize, hash: u32) {
        let before = self.index.capacity();
        self.index.insert_unique(spread(hash), (place as u32, hash), |entry| spread(entry.1));
        if self.index.capacity() > before + 1 {
            self.held = Held::new(self.index.capacity() * 11);
        }
    }

    fn index_all(&mut self) -> Res<()> {
        self.index = HashTable::new();
        for place in 0..self.list.len() {
            if self.list.len() > FEW && !self.list[place].is_absent() {
                self.enter(place, self.list[place].hash()? as u32);
            }
        }
        Ok(())
    }
}

#[derive(Clone, Default)]
pub struct Table {
    keys: Rc<Keys>,
    values: Items,
}

impl Table {
    pub fn len(&self) -> usize {
        self.values.len() - self.keys.deleted
    }

    /// Differs once a key has come or gone.
    pub fn version(&self) -> u32 {
        self.keys.changes
    }

    /// A table with the same keys, from which none was deleted, and a value for each.
    #[inline]
    pub fn with_values(&self, values: Items) -> Self {
        Self { keys: self.keys.clone(), values }
    }

    pub fn copy(&self) -> Res<Self> {
        Ok(self.with_values(Items::copied(&self.values)?))
    }

    #[inline]
    pub fn get(&self, key: &Value) -> Res<Option<&Value>> {
        Ok(self.keys.find(key)?.0.and_then(|place| self.values.get(place)))
    }

    /// A quick look among the first keys. `None` says nothing about the others.
    #[inline]
    pub fn field(&self, name: &Text) -> Option<&Value> {
        let place =
            self.keys.list.iter().take(2 * FEW).position(|key| matches!(key, Value::Text(key) if key == name))?;
        self.values.get(place)
    }

    /// Whether its keys are these texts, in their order.
    #[inline]
    pub fn has_keys<'a>(&self, names: impl ExactSizeIterator<Item = &'a String>) -> bool {
        self.keys.list.len() == names.len()
            && self.keys.list.iter().zip(names).all(|(key, name)| key.as_str() == Some(name))
    }

    pub fn has(&self, key: &Value) -> Res<bool> {
        Ok(self.get(key)?.is_some())
    }

    /// The value of a key, which is `Absent` and must be set if the key is new.
    pub fn entry(&mut self, key: &Value) -> Res<&mut Value> {
        let (place, hash) = self.keys.find(key)?;
        let place = place.unwrap_or(self.values.len());
        if place == self.values.len() {
            self.values.reserve(1)?;
            self.own_keys()?.add(key.clone(), hash)?;
            self.values.push(Value::Absent)?;
        }
        Ok(&mut self.values[place])
    }

    pub fn insert(&mut self, key: &Value, value: Value) -> Res<()> {
        *self.entry(key)? = value;
        Ok(())
    }

    pub fn remove(&mut self, key: &Value) -> Res<Option<Value>> {
        let (Some(place), hash) = self.keys.find(key)? else { return Ok(None) };
        let keys = self.own_keys()?;
        if let Some(Ok(entry)) = hash.map(|hash| keys.index.find_entry(spread(hash), |it| it.0 as usize == place)) {
            entry.remove();
        }
        keys.list[place] = Value::Absent;
        keys.deleted += 1;
        keys.changes = keys.changes.wrapping_add(1);
        keys.first += keys.list[keys.first..].iter().take_while(|key| key.is_absent()).count();
        let value = std::mem::replace(&mut self.values[place], Value::Absent);
        self.tidy()?;
        Ok(Some(value))
    }

    /// Keeps the gaps fewer than the keys, and leaves none at the end.
    fn tidy(&mut self) -> Res<()> {
        let keys = Rc::make_mut(&mut self.keys);
        while keys.list.last().is_some_and(Value::is_absent) {
            keys.list.change(Vec::pop);
            self.values.change(Vec::pop);
            keys.deleted -= 1;
        }
        keys.first = keys.first.min(keys.list.len());
        if keys.deleted * 2 > keys.list.len() {
            keys.list.change(|list| list.retain(|key| !key.is_absent()));
            self.values.change(|values| values.retain(|value| !value.is_absent()));
            (keys.deleted, keys.first) = (0, 0);
            keys.index_all()?;
        }
        Ok(())
    }

    fn own_keys(&mut self) -> Res<&mut Keys> {
        if Rc::strong_count(&self.keys) > 1 {
            afford(self.values.len() * 40)?;
        }
        Ok(Rc::make_mut(&mut self.keys))
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = (&Value, &Value)> {
        self.keys.list.iter().zip(self.values.iter()).skip(self.keys.first).filter(|entry| !entry.0.is_absent())
    }

    /// The first entry from `place` on, which is moved past it.
    #[inline]
    pub fn advance(&self, place: &mut usize) -> Res<Option<(&Value, &Value)>> {
        *place = self.keys.first.max(*place);
        while let Some(entry) = self.keys.list.get(*place).zip(self.values.get(*place)) {
            *place += 1;
            if !entry.0.is_absent() {
                return Ok(Some(entry));
            }
            charge(1)?;
        }
        Ok(None)
    }
}

/// No borrow of it may last while the program's own code runs.
pub struct Dict {
    pub class: Class,
    /// That of a `defaultdict`.
    pub factory: Option<Rc<Value>>,
    /// Whether its fields came as JSON, so that an optional one may be absent.
    pub is_from_outside: bool,
    watch: Cell<Watch>,
    table: RefCell<Table>,
}

impl Dict {
    #[inline]
    pub fn new(class: Class, table: Table) -> Self {
        Self {
            class,
            factory: None,
            is_from_outside: false,
            watch: Cell::new(Watch::Unchanged),
            table: RefCell::new(table),
        }
    }

    pub fn with_factory(self, factory: Option<Rc<Value>>) -> Self {
        Self { factory, ..self }
    }

    #[inline]
    pub fn with_origin(self, is_from_outside: bool) -> Self {
        Self { is_from_outside, ..self }
    }

    #[inline]
    pub fn read(&self) -> Ref<'_, Table> {
        self.table.borrow()
    }

    pub fn mark_kept(&self) {
        self.watch.set(Watch::Kept);
    }

    #[inline]
    pub fn edit<'a>(self: &'a Rc<Self>) -> RefMut<'a, Table> {
        watch(self, &self.watch);
        self.table.borrow_mut()
    }
}

impl Container for Dict {
    fn empty(&self) {
        self.table.take();
    }
}

impl From<Dict> for Value {
    #[inline]
    fn from(dict: Dict) -> Self {
        Self::Dict(Rc::new(dict))
    }
}
