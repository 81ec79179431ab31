//! The values of `{secret:NAME}`: where the page keeps them, the fields that ask for them, and their dialog.

mod dialog;
mod fields;
mod store;

pub use dialog::SecretsDialog;
pub use fields::{SecretAnswers, SecretFields};
pub use store::{Instructions, Keep, SecretStore, use_secrets};
