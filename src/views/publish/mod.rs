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
mod waits;

pub use self::button::{PublishButton, PublishedTag};
pub use self::card::standing_tag;
pub use self::list::PublishedList;
