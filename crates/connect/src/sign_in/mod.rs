//! OAuth 2: getting a connection's tokens, and keeping them fresh.

mod client;
mod code;
mod device;
mod discovery;
mod draft;
mod error;
mod metadata;
mod needs;
mod probe;
mod protocol;
mod provider;
mod renewal;
mod renewer;

pub use self::code::{Authorization, begin_code, finish_code, is_answer_to};
pub use self::device::{Device, begin_device, finish_device};
pub use self::discovery::{Discovery, discover};
pub use self::draft::{Draft, DraftError};
pub use self::error::SignInError;
pub use self::metadata::complete_addresses;
pub use self::needs::{Need, needs};
pub use self::probe::test;
pub use self::protocol::serve;
pub use self::provider::as_client;
pub use self::renewal::store;
pub use self::renewer::Renewer;
