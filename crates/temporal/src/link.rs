//! The way to a Temporal server. It is opened when it is first needed, so a process can start while that is down.

use std::{error::Error, fs, sync::Arc, time::Duration};

use planwire_server::{elsewhere::ClusterError, objects::Objects};
use temporalio_client::{Client, ClientOptions, ConnectionOptions};
use temporalio_common::envconfig::{DataSource, LoadClientConfigProfileOptions, load_client_config_profile};
use tokio::sync::OnceCell;

use crate::{causes::root_cause, codec};

/// A webhook's sender may wait for no longer than five seconds.
const PATIENCE: Duration = Duration::from_secs(4);

/// What is `None` comes from the `TEMPORAL_` variables or Temporal's own configuration file.
#[derive(Default)]
pub struct LinkSettings {
    pub address: String,
    pub namespace: Option<String>,
    pub task_queue: String,
    pub api_key: Option<String>,
    pub tls: Option<bool>,
    pub tls_ca: Option<Pem>,
    pub tls_cert: Option<Pem>,
    pub tls_key: Option<Pem>,
    pub tls_server_name: Option<String>,
}

pub enum Pem {
    Path(String),
    Data(String),
}

#[derive(Debug, thiserror::Error)]
#[error("The settings for Temporal cannot be used: {0}.")]
pub struct LinkError(String);

pub struct Link {
    pub(crate) task_queue: String,
    pub(crate) namespace: String,
    address: String,
    options: ConnectionOptions,
    objects: Arc<dyn Objects>,
    client: OnceCell<Client>,
}

impl Link {
    pub fn new(settings: LinkSettings, objects: Arc<dyn Objects>) -> Result<Self, LinkError> {
        crate::tls::choose_cryptography();
        let LinkSettings { address, namespace, task_queue, api_key, tls, tls_ca, tls_cert, tls_key, tls_server_name } =
            settings;
        let unusable = |error| LinkError(root_cause(&error));
        let mut profile =
            load_client_config_profile(LoadClientConfigProfileOptions::default(), None).map_err(unusable)?;
        let namespace = namespace.or(profile.namespace.take()).unwrap_or_else(|| "default".to_owned());
        (profile.address, profile.api_key) = (Some(address.clone()), api_key.or(profile.api_key));
        if tls.is_some() || tls_server_name.is_some() || [&tls_ca, &tls_cert, &tls_key].iter().any(|pem| pem.is_some())
        {
            let given = profile.tls.get_or_insert_default();
            given.disabled = tls.map(|is_on| !is_on);
            given.server_name = tls_server_name.or(given.server_name.take());
            given.server_ca_cert = read(tls_ca)?.or(given.server_ca_cert.take());
            given.client_cert = read(tls_cert)?.or(given.client_cert.take());
            given.client_key = read(tls_key)?.or(given.client_key.take());
        }
        let options = ConnectionOptions::try_from(profile).map_err(unusable)?;
        Ok(Self { task_queue, namespace, address, options, objects, client: OnceCell::new() })
    }

    pub(crate) async fn client(&self) -> Result<&Client, ClusterError> {
        self.patiently(self.client.get_or_try_init(|| {
            let converter = codec::converter(self.objects.clone());
            Client::connect(self.options.clone(), ClientOptions::new(&self.namespace).data_converter(converter).build())
        }))
        .await
    }

    pub(crate) async fn patiently<T, E: Error + 'static>(
        &self,
        asking: impl Future<Output = Result<T, E>>,
    ) -> Result<T, ClusterError> {
        let address = &self.address;
        match tokio::time::timeout(PATIENCE, asking).await {
            Ok(answer) => answer.map_err(|error| {
                ClusterError(format!("Temporal at {address} cannot be used: {}.", root_cause(&error)))
            }),
            Err(_) => Err(ClusterError(format!("Temporal at {address} does not answer."))),
        }
    }

    /// Several installations can share a namespace, each with a task queue of its own.
    pub(crate) fn id_of(&self, name: &str) -> String {
        format!("{}/{name}", self.task_queue)
    }
}

fn read(pem: Option<Pem>) -> Result<Option<DataSource>, LinkError> {
    let bytes = pem.map(|pem| match pem {
        Pem::Path(path) => fs::read(&path).map_err(|error| LinkError(format!("{path} cannot be read: {error}"))),
        Pem::Data(data) => Ok(data.into()),
    });
    Ok(bytes.transpose()?.map(DataSource::Data))
}
