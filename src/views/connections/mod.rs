//! The Connections screen, the dialog that signs in, and the form for a mail account.

mod dialog;
mod fields;
mod mail;
mod on_server;
mod sign_in;
mod summary;
mod terms;
mod waiting;

pub use self::dialog::ConnectionsDialog;
pub use self::fields::steps_view;
pub use self::mail::MissingMailAccounts;
pub use self::on_server::SignServerInAgain;
pub use self::sign_in::SignInDialog;
