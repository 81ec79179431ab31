//! A run's trace as the page reads it: kept with its workflow, summed up, and as a conversation.

mod record;
mod summary;
mod turns;

pub use self::record::Record;
pub use self::summary::{badge, badge_in, headline, page_numbers};
pub use self::turns::{action, is_conversation, is_turn, output, prompt, reply, request_for, response, tokens};
