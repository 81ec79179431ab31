//! Publishing the open workflow to the server, and looking after what is published there.

mod button;
mod card;
mod dialog;
mod form;
mod list;
mod outcome;
mod senders;
mod supplies;
mod versions;

pub use self::button::{PublishButton, PublishedTag};
pub use self::list::PublishedList;
