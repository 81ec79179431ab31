//! What was typed for a workflow, but is not part of its document.
//!
//! A change is first parked in Web Storage, which is written at once, so that no reload or crash comes too soon for it.

use planwire_document::address::{Address, Control, Owner};
use planwire_value::Path;
use serde::{Deserialize, Serialize};

use super::web::{self, TEXT, TYPED};
use super::{StorageError, named::UNAPPLIED, unique_id};

/// How the name of a record starts that holds what a form's other mode had.
pub(super) const MODES: &str = "mode/";

/// What the field held when the typing began.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Base {
    Text(String),
    /// Layout 6 kept no more of it.
    Hash(String),
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Typed {
    /// The record's. It is not made from the address, so that two tabs which type in one field do not overwrite each other.
    pub name: String,
    pub address: Address,
    pub text: String,
    pub base: Base,
    /// Why it was refused, once it has been.
    pub reason: Option<String>,
    /// Whether all of it is known to be the user's own: not pasted, and not read from storage, which a file can fill.
    #[serde(skip)]
    pub is_own: bool,
}

impl Typed {
    pub fn new(address: Address, base: Base) -> Self {
        let start = if matches!(address.control, Control::Mode(_)) { MODES } else { "" };
        Self { name: format!("{start}{}", unique_id()), address, text: String::new(), base, reason: None, is_own: true }
    }

    /// Whether it is to be applied or discarded, which what a form's other mode held is not.
    pub fn is_waiting(&self) -> bool {
        !matches!(self.address.control, Control::Mode(_))
    }

    pub fn base_text(&self) -> Option<&str> {
        if let Base::Text(text) = &self.base { Some(text) } else { None }
    }
}

/// Notes a record, or with `None` its removal, and says whether there was room.
pub fn park(workflow_id: &str, name: &str, typed: Option<&Typed>) -> bool {
    let key = format!("{TYPED}{workflow_id}.{name}");
    let is_parked = web::set_text(&key, &serde_json::to_string(&typed).unwrap_or_default());
    if !is_parked {
        // An older state would later overwrite what goes straight to the database now.
        web::remove(&key);
    }
    is_parked
}

pub async fn write(workflow_id: &str, name: &str, typed: Option<&Typed>) -> Result<(), StorageError> {
    match typed {
        Some(typed) => UNAPPLIED.write(workflow_id, name, typed).await,
        None => UNAPPLIED.remove(workflow_id, name).await,
    }
}

struct Parked {
    key: String,
    stored: String,
    workflow_id: String,
    name: String,
    typed: Option<Typed>,
}

impl Parked {
    /// Layout 6 kept just the Text tab, under the name of the open body, as a hash and the text.
    fn read(start: &str, key: &str) -> Option<Self> {
        let (stored, (workflow_id, name)) = (web::text_of(key)?, key.strip_prefix(start)?.split_once('.')?);
        let (name, typed) = match start {
            TEXT => {
                let ((hash, text), body) = (stored.split_once('\n')?, (!name.is_empty()).then(|| name.to_owned()));
                let address = Address { body, owner: Owner::Workflow, at: Path::default(), control: Control::Text };
                let (name, new) = (format!("text/{name}"), Typed::new(address, Base::Hash(hash.to_owned())));
                (name.clone(), Some(Typed { name, text: text.to_owned(), is_own: false, ..new }))
            }
            _ => (name.to_owned(), serde_json::from_str(&stored).ok()?),
        };
        Some(Self { key: key.to_owned(), workflow_id: workflow_id.to_owned(), name, typed, stored })
    }

    fn all() -> impl Iterator<Item = Self> {
        let under = |start| web::keys_starting(start).into_iter().filter_map(move |key| Self::read(start, &key));
        [TEXT, TYPED].into_iter().flat_map(under)
    }
}

/// Moves all that any tab has parked into the database. What cannot be moved stays parked.
pub async fn unpark() -> Result<(), StorageError> {
    for Parked { key, stored, workflow_id, name, typed } in Parked::all() {
        write(&workflow_id, &name, typed.as_ref()).await?;
        if web::text_of(&key) == Some(stored) {
            web::remove(&key);
        }
    }
    Ok(())
}

/// The oldest first.
pub async fn read(workflow_id: &str) -> Result<Vec<Typed>, StorageError> {
    _ = unpark().await;
    let mut all: Vec<Typed> = UNAPPLIED.list(workflow_id).await?;
    for parked in Parked::all().filter(|parked| parked.workflow_id == workflow_id) {
        all.retain(|typed| typed.name != parked.name);
        all.extend(parked.typed);
    }
    Ok(all)
}

pub async fn copy(workflow_id: &str, to: &str) -> Result<(), StorageError> {
    for typed in read(workflow_id).await? {
        write(to, &typed.name, Some(&typed)).await?;
    }
    Ok(())
}
