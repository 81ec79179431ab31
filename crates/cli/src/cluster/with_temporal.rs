//! What a build with the feature `temporal` makes of those options.

use std::{num::NonZeroUsize, rc::Rc, sync::Arc, time::Duration};

use planwire_server::elsewhere::{Clerk, Cluster, Driver};
use planwire_server::{Outside, Storage, objects::Objects};
use planwire_temporal::{Bucket, Database, Link, LinkSettings, Pem};

use super::options::ClusterArgs;
use crate::host::{GRACE, interrupted};
use crate::terminal::{Failure, note, print};

const BETWEEN_TRIES: Duration = Duration::from_secs(1);

pub fn database(url: &str) -> Result<impl Fn() -> Box<dyn Driver> + use<>, Failure> {
    Database::at(url).map(|database| move || database.driver()).map_err(Failure::usage)
}

pub fn objects(place: &str) -> Result<Arc<dyn Objects>, Failure> {
    Ok(Arc::new(Bucket::open(place).map_err(Failure::usage)?))
}

pub fn cluster(args: &ClusterArgs, storage: &Storage) -> Result<Arc<dyn Cluster>, Failure> {
    Ok(link(args, storage)?)
}

fn link(args: &ClusterArgs, storage: &Storage) -> Result<Arc<Link>, Failure> {
    let pem =
        |path: &Option<String>, data: &Option<String>| path.clone().map(Pem::Path).or(data.clone().map(Pem::Data));
    let settings = LinkSettings {
        address: args.temporal.clone().unwrap_or_default(),
        namespace: args.namespace.clone(),
        task_queue: args.task_queue.clone(),
        api_key: args.api_key.clone(),
        tls: args.tls,
        tls_ca: pem(&args.tls_ca_path, &args.tls_ca_data),
        tls_cert: pem(&args.tls_cert_path, &args.tls_cert_data),
        tls_key: pem(&args.tls_key_path, &args.tls_key_data),
        tls_server_name: args.tls_server_name.clone(),
    };
    Link::new(settings, storage.objects.clone()).map(Arc::new).map_err(Failure::usage)
}

/// Until it is interrupted.
pub async fn work(
    args: &ClusterArgs,
    storage: Storage,
    outside: Rc<dyn Outside>,
    at_once: NonZeroUsize,
) -> Result<(), Failure> {
    let link = link(args, &storage)?;
    let clerk = Clerk::open(storage, link.clone(), outside).await?;
    let mut last_fault = None;
    while let Err(fault) = link.check().await {
        if last_fault.as_ref() != Some(&fault) {
            note(&format!("{fault} Trying again until it can."));
        }
        last_fault = Some(fault);
        tokio::time::sleep(BETWEEN_TRIES).await;
    }
    print(&format!("Working on the task queue `{}`, with up to {at_once} calls at once.\n", args.task_queue))?;
    let giving_up = async {
        interrupted().await;
        note("Stopping once the calls in flight have ended. Other workers go on with the runs.");
        _ = tokio::time::timeout(GRACE + BETWEEN_TRIES, interrupted()).await;
    };
    tokio::select! {
        ended = planwire_temporal::work(link, clerk, (at_once, GRACE), interrupted()) => ended.map_err(Failure::failed),
        () = giving_up => Ok(()),
    }
}
