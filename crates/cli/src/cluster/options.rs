//! Those for Temporal are named as in its own command line.

pub const DATABASE_VARIABLE: &str = "PLANWIRE_DATABASE";
/// They open the cluster or its stores, and so are kept from the programs that runs start.
pub const HIDDEN_VARIABLES: [&str; 6] = [
    DATABASE_VARIABLE,
    "PGPASSWORD",
    "TEMPORAL_API_KEY",
    "TEMPORAL_TLS_CLIENT_KEY_DATA",
    "AWS_SECRET_ACCESS_KEY",
    "AWS_SESSION_TOKEN",
];

#[derive(clap::Args)]
pub struct StoreArgs {
    /// The Postgres database that servers and workers share, as postgres://USER:PASSWORD@HOST/NAME. It can also be in
    /// PLANWIRE_DATABASE
    #[arg(long, value_name = "URL")]
    pub database: Option<String>,
    /// Where saved files and large values are kept: a folder, or s3://BUCKET/PREFIX [default: in --data or the database]
    #[arg(long, value_name = "PLACE")]
    pub objects: Option<String>,
}

impl StoreArgs {
    pub fn url(&self) -> Option<String> {
        self.database.clone().or_else(|| std::env::var(DATABASE_VARIABLE).ok()).filter(|url| !url.trim().is_empty())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Temporal", mut_arg("database", |database| database.conflicts_with("data")))]
pub struct ClusterArgs {
    /// Have runs carried out by the workers of the Temporal server at HOST:PORT
    #[arg(long, value_name = "ADDRESS")]
    pub temporal: Option<String>,
    #[command(flatten)]
    pub store: StoreArgs,
    /// The namespace [default: TEMPORAL_NAMESPACE, or `default`]
    #[arg(short, long, value_name = "NAME", requires = "temporal")]
    pub namespace: Option<String>,
    /// The task queue, one for each store. Calls go to a second one, with `-calls` after this name
    #[arg(long, value_name = "NAME", default_value = "planwire", requires = "temporal")]
    pub task_queue: String,
    /// The API key, which turns TLS on. Better set TEMPORAL_API_KEY, as other users can read a command line
    #[arg(long, value_name = "KEY", requires = "temporal")]
    pub api_key: Option<String>,
    /// Encrypt the connection. Any other of these options does so too, unless this is false
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true", requires = "temporal")]
    pub tls: Option<bool>,
    /// The authority that has signed the server's certificate
    #[arg(long, value_name = "FILE", requires = "temporal")]
    pub tls_ca_path: Option<String>,
    /// The same, as text
    #[arg(long, value_name = "PEM", requires = "temporal", conflicts_with = "tls_ca_path", allow_hyphen_values = true)]
    pub tls_ca_data: Option<String>,
    /// This client's certificate
    #[arg(long, value_name = "FILE", requires = "temporal")]
    pub tls_cert_path: Option<String>,
    /// The same, as text
    #[arg(
        long,
        value_name = "PEM",
        requires = "temporal",
        conflicts_with = "tls_cert_path",
        allow_hyphen_values = true
    )]
    pub tls_cert_data: Option<String>,
    /// That certificate's private key
    #[arg(long, value_name = "FILE", requires = "temporal")]
    pub tls_key_path: Option<String>,
    /// The same, as text
    #[arg(
        long,
        value_name = "PEM",
        requires = "temporal",
        conflicts_with = "tls_key_path",
        allow_hyphen_values = true
    )]
    pub tls_key_data: Option<String>,
    /// The name in the server's certificate, if it is not the address's
    #[arg(long, value_name = "NAME", requires = "temporal")]
    pub tls_server_name: Option<String>,
}
