//! The connections under `--data DIR`, which are encrypted, and which several processes may share.

use std::{
    collections::BTreeMap,
    fs::{self, DirBuilder, File, TryLockError},
    hash::Hasher,
    io::{self, ErrorKind},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
    time::Duration,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::LocalBoxFuture;
use planwire_connect::connection::{Connection, Turn, Vault, VaultError};
use planwire_server::key::{KEY_FILE_VARIABLE, KEY_VARIABLE, Key};
use planwire_value::text::decode;
use serde::{Deserialize, Serialize};

use crate::{replace::replace, terminal::quoted};

/// Its file is the [`Contents`] as they are.
const PLAIN_VERSION: u64 = 1;
const SEALED_VERSION: u64 = 2;
const PURPOSE: &str = "connections";
const FILE: &str = "connections.json";
/// Its files are empty and are never removed, as a process may be waiting for one.
const LOCKS: &str = "locks";
const LOCK_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    connections: Vec<Connection>,
    /// By connection, where its last sign-in came back to. Many providers accept only the address that is registered.
    #[serde(default)]
    redirect_urls: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    version: u64,
    /// The [`Contents`] as JSON, encrypted, in base64.
    sealed: String,
}

enum Found {
    Nothing,
    Plain(Contents),
    Opened(Contents),
    UnderOtherKey,
}

/// Nothing is created until something is stored.
#[derive(Clone)]
pub struct DiskVault {
    folder: PathBuf,
    /// Looked for at first need, so that a folder with no connections makes no key.
    key: Arc<OnceLock<Key>>,
}

impl DiskVault {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), key: Arc::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// The option that names it, for a command to paste.
    pub fn option(&self) -> String {
        format!("--data {}", quoted(&self.folder.to_string_lossy()))
    }

    pub fn connections(&self) -> Result<Vec<Connection>, VaultError> {
        Ok(self.read()?.connections)
    }

    pub fn redirect_url(&self, id: &str) -> Result<Option<String>, VaultError> {
        Ok(self.read()?.redirect_urls.remove(id))
    }

    pub async fn keep_redirect_url(&self, id: &str, url: &str) -> Result<(), VaultError> {
        self.change(|contents| _ = contents.redirect_urls.insert(id.to_owned(), url.to_owned())).await
    }

    /// Finds out, before the user is sent to a provider, whether what comes back can be kept.
    pub async fn prepare(&self) -> Result<(), VaultError> {
        self.change(|_| {}).await
    }

    /// For a backup.
    pub fn copy_to(&self, folder: &Path) -> io::Result<()> {
        match fs::read(self.folder.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            read => replace(&folder.join(FILE), &read?, 0o600),
        }
    }

    /// Encrypts a file of version 1 now, and not at its next change. Says whether there was one.
    pub async fn seal(&self) -> Result<bool, VaultError> {
        let is_plain = matches!(self.look()?, Found::Plain(_));
        if is_plain {
            self.prepare().await?;
        }
        Ok(is_plain)
    }

    /// Renames a file that the key does not open, in case its own key turns up. Gives its new path.
    pub async fn set_aside_unopened(&self) -> Result<Option<PathBuf>, VaultError> {
        let _lock = self.lock("connections").await?;
        if !matches!(self.look()?, Found::UnderOtherKey) {
            return Ok(None);
        }
        let numbered = |number: u32| self.folder.join(format!("connections.unopened-{number}.json"));
        let aside = numbered((1..u32::MAX).find(|number| !numbered(*number).exists()).unwrap_or_default());
        fs::rename(self.folder.join(FILE), &aside).map_err(|error| self.unwritable(&error))?;
        Ok(Some(aside))
    }

    /// A folder within it, for its owner alone.
    pub fn private_folder(&self, name: &str) -> io::Result<PathBuf> {
        let (mut builder, folder) = (DirBuilder::new(), self.folder.join(name));
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&folder).map(|()| folder)
    }

    fn key(&self) -> Result<&Key, VaultError> {
        if let Some(key) = self.key.get() {
            return Ok(key);
        }
        let found = Key::find(Some(&self.folder)).map_err(|error| VaultError(error.to_string()))?;
        Ok(self.key.get_or_init(|| found))
    }

    fn read(&self) -> Result<Contents, VaultError> {
        match self.look()? {
            Found::Nothing => Ok(Contents::default()),
            Found::Plain(contents) | Found::Opened(contents) => Ok(contents),
            Found::UnderOtherKey => Err(VaultError(format!(
                "{} was encrypted with another key, or has been changed. It is left as it is. Give the key that it was \
                 stored with, in {KEY_VARIABLE} or as the file that {KEY_FILE_VARIABLE} names. If that key is lost, \
                 move this file away and connect again.",
                self.folder.join(FILE).display()
            ))),
        }
    }

    /// It takes no lock, since the file is only ever replaced whole.
    fn look(&self) -> Result<Found, VaultError> {
        let path = self.folder.join(FILE);
        let name = path.display();
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Found::Nothing),
            Err(error) => return Err(VaultError(format!("Cannot read the connections in {name}: {error}."))),
        };
        let damaged = |how: String| {
            VaultError(format!(
                "{name} is damaged: {how}. It is left as it is. Mend it, or move it away and connect again."
            ))
        };
        // The parser's own words could quote a token.
        let misread = |error: serde_json::Error| {
            damaged(format!("it cannot be read from line {}, column {}", error.line(), error.column()))
        };
        let text = decode(&bytes).ok_or_else(|| damaged("it is not UTF-8 text".to_owned()))?;
        match serde_json::from_str::<Versioned>(&text).map_err(misread)?.version {
            PLAIN_VERSION => serde_json::from_str(&text).map(Found::Plain).map_err(misread),
            SEALED_VERSION => {
                let Sealed { sealed, .. } = serde_json::from_str(&text).map_err(misread)?;
                let sealed =
                    BASE64_STANDARD.decode(sealed).map_err(|_| damaged("`sealed` is not base64".to_owned()))?;
                let Some(plain) = self.key()?.open(PURPOSE, &sealed) else { return Ok(Found::UnderOtherKey) };
                serde_json::from_slice(&plain).map(Found::Opened).map_err(misread)
            }
            other => {
                Err(VaultError(format!("{name} is of version {other}, which this Planwire cannot read. Update it.")))
            }
        }
    }

    async fn change(&self, edit: impl FnOnce(&mut Contents)) -> Result<(), VaultError> {
        let _lock = self.lock("connections").await?;
        let mut contents = self.read()?;
        edit(&mut contents);
        let plain = serde_json::to_vec(&contents).map_err(|error| self.unwritable(&error.into()))?;
        let sealed = self.key()?.seal(PURPOSE, &plain).map_err(|error| VaultError(error.to_string()))?;
        let file = Sealed { version: SEALED_VERSION, sealed: BASE64_STANDARD.encode(sealed) };
        self.write(&file).map_err(|error| self.unwritable(&error))
    }

    fn write(&self, file: &Sealed) -> io::Result<()> {
        replace(&self.folder.join(FILE), (serde_json::to_string_pretty(file)? + "\n").as_bytes(), 0o600)?;
        // Until the folder is synced, a power cut could bring back a refresh token that is spent.
        #[cfg(unix)]
        File::open(&self.folder)?.sync_all()?;
        Ok(())
    }

    /// Asks again and again, since a thread that is blocked on a lock could not be cancelled.
    async fn lock(&self, name: &str) -> Result<File, VaultError> {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let opened =
            self.private_folder(LOCKS).and_then(|locks| options.write(true).create(true).open(locks.join(name)));
        let file = opened.map_err(|error| self.unwritable(&error))?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(LOCK_INTERVAL).await,
                Err(TryLockError::Error(error)) => return Err(self.unwritable(&error)),
            }
        }
    }

    fn unwritable(&self, error: &io::Error) -> VaultError {
        VaultError(format!("Cannot store connections in {}: {error}.", self.folder.display()))
    }
}

impl Vault for DiskVault {
    fn list(&self) -> LocalBoxFuture<'_, Result<Vec<Connection>, VaultError>> {
        Box::pin(async { self.connections() })
    }

    fn save<'a>(&'a self, connection: &'a Connection) -> LocalBoxFuture<'a, Result<(), VaultError>> {
        Box::pin(self.change(|Contents { connections, .. }| {
            match connections.iter_mut().find(|stored| stored.id() == connection.id()) {
                Some(stored) => *stored = connection.clone(),
                None => connections.push(connection.clone()),
            }
        }))
    }

    fn remove<'a>(&'a self, id: &'a str) -> LocalBoxFuture<'a, Result<(), VaultError>> {
        Box::pin(self.change(move |contents| {
            contents.connections.retain(|stored| stored.id() != id);
            contents.redirect_urls.remove(id);
        }))
    }

    fn take_turn<'a>(&'a self, id: &'a str) -> LocalBoxFuture<'a, Result<Turn, VaultError>> {
        // Every build must come to the same name, which the standard hasher does not promise.
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(id.as_bytes());
        Box::pin(async move { Ok(Box::new(self.lock(&format!("{:016x}", hasher.finish())).await?) as Turn) })
    }
}

/// Where a host's connections are.
#[derive(Clone)]
pub enum Keeping {
    InFolder(DiskVault),
    InDatabase(planwire_server::StoreVault),
}

impl Keeping {
    pub fn vault(&self) -> &dyn Vault {
        match self {
            Self::InFolder(vault) => vault,
            Self::InDatabase(vault) => vault,
        }
    }
}
