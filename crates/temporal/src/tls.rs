//! What the connections to Temporal, Postgres and S3 encrypt with.

use rustls::crypto::CryptoProvider;

#[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no more than a C compiler to build")]
pub fn cryptography() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// For libraries that take the process's. It does nothing if a provider is installed already.
pub fn choose_cryptography() {
    _ = cryptography().install_default();
}
