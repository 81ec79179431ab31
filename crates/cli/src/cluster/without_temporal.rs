//! A build without the feature `temporal` knows those options only to say how to get it.

use std::{num::NonZeroUsize, rc::Rc, sync::Arc};

use planwire_server::elsewhere::{Cluster, Driver};
use planwire_server::{Outside, Storage, objects::Objects};

use super::options::ClusterArgs;
use crate::terminal::Failure;

fn left_out<T>() -> Result<T, Failure> {
    Err(Failure::usage(
        "This planwire was built without Temporal and Postgres. `./dev build` and `./dev install` make one with them.",
    ))
}

pub fn database(_: &str) -> Result<fn() -> Box<dyn Driver>, Failure> {
    left_out()
}

pub fn objects(_: &str) -> Result<Arc<dyn Objects>, Failure> {
    left_out()
}

pub fn cluster(_: &ClusterArgs, _: &Storage) -> Result<Arc<dyn Cluster>, Failure> {
    left_out()
}

pub async fn work(_: &ClusterArgs, _: Storage, _: Rc<dyn Outside>, _: NonZeroUsize) -> Result<(), Failure> {
    left_out()
}
