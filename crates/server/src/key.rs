//! The key that secrets are stored under. It is kept apart from the data, so that a copy of the data gives none away.

use std::{
    env, fs,
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use ring::{hmac, rand};

pub const KEY_VARIABLE: &str = "PLANWIRE_KEY";
pub const KEY_FILE_VARIABLE: &str = "PLANWIRE_KEY_FILE";
const KEY_BYTES: usize = 32;

#[derive(Clone)]
pub struct Key(hmac::Key);

#[derive(Debug, thiserror::Error)]
pub enum KeyError {
    #[error("{0} should hold 32 bytes in base64, as `openssl rand -base64 32` prints them.")]
    Malformed(String),
    #[error("There is no home folder to keep the key for secrets in. Set {KEY_VARIABLE} or {KEY_FILE_VARIABLE}.")]
    Homeless,
    #[error(
        "The key for secrets, {0}, would lie within --data, where a copy of the data would give it away. \
         Name another file in {KEY_FILE_VARIABLE}."
    )]
    WithinData(PathBuf),
    #[error("Cannot use the key file {0}: {1}. Name another in {KEY_FILE_VARIABLE}, or set {KEY_VARIABLE}.")]
    File(PathBuf, io::Error),
    #[error("The system gives no random numbers, so nothing can be encrypted.")]
    NoRandomness,
}

impl Key {
    /// That of the environment, or else of the key file, which is made on first use. `data` is where it must not lie.
    pub fn find(data: Option<&Path>) -> Result<Self, KeyError> {
        if let Some(written) = env::var_os(KEY_VARIABLE) {
            return Self::read(&written.to_string_lossy(), KEY_VARIABLE);
        }
        let usual = || Some(dirs::config_dir()?.join("planwire").join("key"));
        let path = env::var_os(KEY_FILE_VARIABLE).map(PathBuf::from).or_else(usual).ok_or(KeyError::Homeless)?;
        if data.is_some_and(|data| resolved(&path).starts_with(resolved(data))) {
            return Err(KeyError::WithinData(path));
        }
        let unusable = |error| KeyError::File(path.clone(), error);
        if !path.try_exists().map_err(unusable)? {
            create(&path, &BASE64_STANDARD.encode(random::<KEY_BYTES>()?)).map_err(unusable)?;
        }
        Self::read(&fs::read_to_string(&path).map_err(unusable)?, &path.to_string_lossy())
    }

    fn read(written: &str, source: &str) -> Result<Self, KeyError> {
        let bytes = BASE64_STANDARD.decode(written.trim()).ok().filter(|bytes| bytes.len() == KEY_BYTES);
        Ok(Self(hmac::Key::new(hmac::HMAC_SHA256, &bytes.ok_or_else(|| KeyError::Malformed(source.to_owned()))?)))
    }

    /// A secret of its own for each purpose, from which the key cannot be told.
    pub fn derive(&self, purpose: &str) -> hmac::Tag {
        hmac::sign(&self.0, purpose.as_bytes())
    }

    /// It opens only for the same `purpose`, so sealed bytes cannot be moved to another place.
    pub fn seal(&self, purpose: &str, plain: &[u8]) -> Result<Vec<u8>, KeyError> {
        let (nonce, mut sealed) = (random::<NONCE_LEN>()?, plain.to_vec());
        self.cipher()
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::from(purpose), &mut sealed)
            .expect("nothing in memory is too long for the cipher");
        Ok([&nonce[..], &sealed].concat())
    }

    /// `None` if another key has sealed it, or it has been changed.
    pub fn open(&self, purpose: &str, sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, rest) = sealed.split_first_chunk::<NONCE_LEN>()?;
        let (nonce, mut rest) = (Nonce::assume_unique_for_key(*nonce), rest.to_vec());
        Some(self.cipher().open_in_place(nonce, Aad::from(purpose), &mut rest).ok()?.to_vec())
    }

    fn cipher(&self) -> LessSafeKey {
        let key = UnboundKey::new(&CHACHA20_POLY1305, self.derive("sealing").as_ref());
        LessSafeKey::new(key.expect("SHA-256 is as long as the cipher's key"))
    }
}

pub fn random<const N: usize>() -> Result<[u8; N], KeyError> {
    let mut bytes = [0; N];
    rand::SecureRandom::fill(&rand::SystemRandom::new(), &mut bytes).or(Err(KeyError::NoRandomness))?;
    Ok(bytes)
}

pub(crate) fn random_id() -> Result<String, KeyError> {
    random::<16>().map(hex::encode)
}

/// With the links followed in as much of it as exists.
fn resolved(path: &Path) -> PathBuf {
    let whole = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let through = |known: &Path| Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?));
    whole.ancestors().find_map(through).unwrap_or_else(|| whole.clone())
}

/// Whole or not at all. If another process has been quicker, its key stands.
fn create(path: &Path, key: &str) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create(true).truncate(true).open(&draft)?;
    let linked = writeln!(file, "{key}").and_then(|()| file.sync_all()).and_then(|()| fs::hard_link(&draft, path));
    _ = fs::remove_file(&draft);
    #[cfg(unix)]
    fs::File::open(folder)?.sync_all()?;
    linked.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
