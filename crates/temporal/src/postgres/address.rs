//! A database's URL, and connecting to it with or without TLS.

use std::{path::PathBuf, time::Duration};

use percent_encoding::percent_decode_str;
use planwire_server::StoreError;
use postgres::{Client, Config, NoTls, config::SslMode};
use rustls::pki_types::{CertificateDer, pem::PemObject};
use rustls::{ClientConfig, RootCertStore};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::{causes::root_cause, tls::cryptography};

const TO_CONNECT: Duration = Duration::from_secs(5);
const SILENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Address {
    config: Config,
    /// In place of the system's.
    authorities: Option<RootCertStore>,
}

/// It never quotes the URL, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum DatabaseUrlError {
    #[error("The database's URL should look like postgres://USER:PASSWORD@HOST/NAME, but cannot be read: {0}.")]
    Malformed(String),
    #[error("The database's `sslrootcert` should be a PEM file of certificates, but {0} cannot be used: {1}.")]
    Authorities(PathBuf, String),
}

impl Address {
    pub fn parse(url: &str) -> Result<Self, DatabaseUrlError> {
        let (url, root_file) = without_root_file(url);
        // Here, `require` checks the certificate and its name too.
        let url = url.replace("sslmode=verify-full", "sslmode=require").replace("sslmode=verify-ca", "sslmode=require");
        let mut config: Config = url.parse().map_err(|error| DatabaseUrlError::Malformed(root_cause(&error)))?;
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(TO_CONNECT);
        }
        if root_file.is_some() && config.get_ssl_mode() == SslMode::Prefer {
            config.ssl_mode(SslMode::Require);
        }
        config.application_name("planwire").keepalives_idle(SILENCE).tcp_user_timeout(SILENCE);
        let authorities = root_file.filter(|file| file != "system").map(|file| authorities_in(file.into()));
        Ok(Self { config, authorities: authorities.transpose()? })
    }

    pub fn connect(&self) -> Result<Client, StoreError> {
        let tls = self.tls().map(MakeRustlsConnect::new).map_err(|error| root_cause(&error));
        let with_tls = match tls.and_then(|tls| self.config.connect(tls).map_err(|error| root_cause(&error))) {
            Ok(client) => return Ok(client),
            Err(cause) if self.config.get_ssl_mode() == SslMode::Require => return Err(StoreError::of(cause, true)),
            Err(cause) => cause,
        };
        // As Postgres's own tools do, when encryption is only preferred. Either attempt may have met the real cause.
        self.config.clone().ssl_mode(SslMode::Disable).connect(NoTls).map_err(|error| match root_cause(&error) {
            without if without == with_tls => StoreError::of(without, true),
            without => StoreError::of(format!("{with_tls}. Without TLS: {without}"), true),
        })
    }

    fn tls(&self) -> Result<ClientConfig, rustls::Error> {
        let builder =
            ClientConfig::builder_with_provider(cryptography().into()).with_safe_default_protocol_versions()?;
        let builder = match self.authorities.clone() {
            Some(authorities) => builder.with_root_certificates(authorities),
            None => builder.with_platform_verifier()?,
        };
        Ok(builder.with_no_client_auth())
    }
}

/// Takes out `sslrootcert`, which hosted databases put in their URLs and the `postgres` crate refuses.
fn without_root_file(url: &str) -> (String, Option<String>) {
    const KEY: &str = "sslrootcert=";
    let Some((head, query)) = url.rsplit_once('?') else { return (url.to_owned(), None) };
    let file = query.split('&').find_map(|pair| pair.strip_prefix(KEY));
    let others = Vec::from_iter(query.split('&').filter(|pair| !pair.starts_with(KEY)));
    (format!("{head}?{}", others.join("&")), file.map(|file| percent_decode_str(file).decode_utf8_lossy().into_owned()))
}

fn authorities_in(file: PathBuf) -> Result<RootCertStore, DatabaseUrlError> {
    let unusable = |cause: String| DatabaseUrlError::Authorities(file.clone(), cause);
    let read = CertificateDer::pem_file_iter(&file).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut authorities = RootCertStore::empty();
    match authorities.add_parsable_certificates(read.map_err(|error| unusable(root_cause(&error)))?) {
        (0, _) => Err(unusable("it has none".to_owned())),
        _ => Ok(authorities),
    }
}
