//! A run's trace as the page reads it: kept with its workflow, summed up, and as a conversation.

mod brief;
mod legend;
mod record;
mod summary;
mod turns;

pub use self::brief::{brief, first_failure, result};
pub use self::legend::Legend;
pub use self::record::{Record, without_internals};
pub use self::summary::{badge, badge_in, badge_of, headline, page_numbers, with_rulings};
pub use self::turns::{action, is_conversation, is_turn, output, prompt, reply, request_for, response, tokens};
