//! Secrets named on the command line, whose values come from the environment.

use planwire_connect::http::Secrets;

use crate::terminal::Failure;

#[derive(clap::Args)]
pub struct SecretArgs {
    /// Let {secret:NAME} go to ORIGIN only. Its value comes from the environment variable NAME. May be repeated
    #[arg(long, value_name = "NAME@ORIGIN")]
    secret: Vec<String>,
}

impl SecretArgs {
    pub fn read(&self) -> Result<Secrets, Failure> {
        let mut secrets = Secrets::default();
        for option in &self.secret {
            // The option is not repeated back, in case the value itself was typed into it.
            let (name, origin) = option.split_once('@').filter(|(name, _)| !name.contains('=')).ok_or_else(|| {
                Failure::usage(
                    "--secret takes NAME@ORIGIN, as in TOKEN@https://api.example.com. The value stays in $NAME.",
                )
            })?;
            let value = std::env::var(name)
                .map_err(|_| Failure::usage(format!("Set the environment variable {name} to the secret's value.")))?;
            secrets.bind(name, origin, &value).map_err(Failure::usage)?;
        }
        Ok(secrets)
    }

    pub fn variables(&self) -> Vec<&str> {
        self.secret.iter().filter_map(|option| Some(option.split_once('@')?.0)).collect()
    }
}
