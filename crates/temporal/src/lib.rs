//! Runs on Temporal, and the stores that several machines share.

mod activities;
mod alarms;
mod bucket;
mod causes;
mod cluster;
mod codec;
mod execution;
mod history;
mod link;
mod payload;
mod postgres;
mod tls;
mod worker;

pub use self::bucket::Bucket;
pub use self::history::replay;
pub use self::link::{Link, LinkError, LinkSettings, Pem};
pub use self::postgres::{Database, DatabaseUrlError};
pub use self::worker::{WorkError, work};
