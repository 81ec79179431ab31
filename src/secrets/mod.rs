//! The values of `{secret:NAME}`: where the page keeps them, the fields that ask for them, and their dialog.

mod dialog;
mod fields;
mod store;

pub use self::{
    dialog::SecretsDialog,
    fields::{SecretAnswers, SecretFields},
    store::{Instructions, Keep, SecretStore, use_secrets},
};
