//! `planwire connect`: the connections under `--data` made, listed, tested and removed.

mod args;
mod described;
mod loopback;
mod mail_account;
mod sign_in;
mod summary;

use planwire_connect::connection::{Account, Connection, Vault};
use planwire_connect::sign_in::{SignInError, test};
use planwire_value::schema::some_of;
use serde_json::Value;

pub use self::args::Args;
use self::summary::summary;
use crate::host::NativeHost;
use crate::mail::smtp;
use crate::signing_in::command_for;
use crate::terminal::{Failure, note, print_json};
use crate::vault::{DiskVault, Keeping};

pub async fn connect(args: &Args) -> Result<(), Failure> {
    let vault = DiskVault::new(&args.data);
    let (host, mut stored) = (NativeHost::keeping(Some(Keeping::InFolder(vault.clone()))), vault.connections()?);
    let Some(name) = args.name.as_deref() else { return list(&vault, &stored) };
    stored.retain(|connection| connection.name == name);
    if args.list || args.test || args.remove {
        let chosen = args.among(&stored);
        if chosen.is_empty() {
            return Err(absent(&vault, name, args));
        }
        return match (args.test, args.remove) {
            (true, _) => test_each(&host, &vault, &chosen).await,
            (_, true) => remove(&vault, &chosen).await,
            _ => print_json(&chosen.into_iter().map(summary).collect()),
        };
    }
    if name.is_empty() || name.contains(['"', ':', '/', '{', '}']) || name.contains(char::is_control) {
        return Err(Failure::usage("That cannot name a connection. Use a plain name, such as `GITHUB`."));
    }
    let is_only_mail = !stored.is_empty() && stored.iter().all(|connection| connection.grant().is_none());
    let connection = match args.mail.is_given() || (is_only_mail && !args.oauth.is_given()) {
        true => mail_account::add(&vault, name, &args.mail, &stored).await?,
        false => sign_in::sign_in(&host, &vault, name, args, &stored).await?,
    };
    print_json(&summary(&connection))
}

fn list(vault: &DiskVault, stored: &[Connection]) -> Result<(), Failure> {
    if stored.is_empty() {
        note(&format!(
            "{} holds no connection. `planwire connect --help` says how to add one.",
            vault.folder().display()
        ));
    }
    print_json(&stored.iter().map(summary).collect::<Value>())
}

fn absent(vault: &DiskVault, name: &str, args: &Args) -> Failure {
    let at = if args.origin.is_empty() { String::new() } else { format!(" for {}", args.origin.join(" or ")) };
    let (folder, data) = (vault.folder().display(), vault.option());
    Failure::usage(format!("{folder} holds no connection `{name}`{at}. To list them, run: planwire connect {data}"))
}

async fn test_each(host: &NativeHost, vault: &DiskVault, chosen: &[&Connection]) -> Result<(), Failure> {
    let mut faults = Vec::new();
    for connection in chosen {
        let verdict = match &connection.account {
            Account::Mail(account) => match smtp::test(account).await {
                Ok(()) => Ok(format!("{} accepts the account. No mail was sent.", account.server)),
                Err(error) => Err(error.to_string()),
            },
            Account::OAuth(_) => test(host, connection).await.map_err(|error| match &error {
                SignInError::SignedOut { secret, .. } => format!("{error}\nRun: {}", command_for(vault, secret)),
                _ => error.to_string(),
            }),
        };
        match verdict {
            Ok(sentence) => note(&format!("{}: {sentence}", connection.name)),
            Err(sentence) => faults.push(format!("{}: {sentence}", connection.name)),
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(Failure::failed(faults.join("\n"))) }
}

async fn remove(vault: &DiskVault, chosen: &[&Connection]) -> Result<(), Failure> {
    let [connection] = chosen else {
        let places = some_of(chosen.iter().map(|connection| summary::place(connection)));
        return Err(Failure::usage(format!("Several connections have that name: {places}. Choose one with --origin.")));
    };
    forget(vault, connection).await?;
    let rest =
        if connection.grant().is_some() { " The provider lists the grant until you revoke it there." } else { "" };
    note(&format!("Removed `{}` for {}.{rest}", connection.name, summary::place(connection)));
    Ok(())
}

/// A renewal that is under way would store it again, so that ends first.
async fn forget(vault: &DiskVault, connection: &Connection) -> Result<(), Failure> {
    let id = connection.id();
    let _turn = vault.take_turn(&id).await?;
    Ok(vault.remove(&id).await?)
}
