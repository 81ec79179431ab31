//! A streaming chat client for Ollama and OpenAI-compatible servers. It knows nothing of planning.

mod attached;
mod call_pieces;
mod calls_as_json;
mod client;
mod embed;
mod error_body;
mod image;
mod native_calls;
mod portable;
mod reasoning;
mod received;
mod refusal;
mod reply_text;
mod talk;
mod transport;
mod turn;

pub use self::client::Client;
pub use self::embed::embed;
pub use self::image::{Image, ImageRequest};
pub use self::portable::{GRAMMAR_BYTES, MOST_NAMES, grammar_bytes, is_plain, portable};
pub use self::reasoning::REASONING_TEMPERATURE;
pub use self::reply_text::{json_object, next_json, without_reasoning};
pub use self::talk::{Heard, Said, Talker};
pub use self::turn::{Offer, Talk, Tuning, refuse_cut_prompt, tokens_in};
