//! What the connections to Temporal, Postgres and S3 encrypt with.

/// It does nothing if a provider is installed already.
pub fn choose_cryptography() {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no more than a C compiler to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}
