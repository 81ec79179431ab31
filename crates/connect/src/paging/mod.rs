//! Reading all pages of a list as one reply. The walk over them is a pure function of the replies so far.

mod complaint;
mod gathered;
mod likeness;
mod reply;
mod walk;

pub use self::{
    reply::{Reply, link_may_be_hidden},
    walk::{Next, Walk},
};
