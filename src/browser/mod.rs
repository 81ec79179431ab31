//! The browser's services as plain functions: requests, files, locks, the window and crashes.

pub mod code_editor;
mod crash;
mod dom;
mod files;
mod host;
mod lock;
pub mod modules;
pub mod popup;
mod random;
pub mod zones;

pub use self::crash::{has_crashed, show_notice_on_panic};
pub use self::dom::{clear_hash, comes_from, has_room_for_panels, is_typing};
pub use self::files::{download_bytes, file_stem, files_of, read_file, take_chosen_files};
pub use self::host::{
    BrowserHost, PageVault, ask_own_server, follow_model, is_relayed, page_url, plain_get, served_mail_accounts,
    test_mail_account, vault_changes,
};
pub use self::lock::{Lock, has_locks, lock_workflow};
pub use self::random::random_secret;
