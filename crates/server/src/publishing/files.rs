//! Publishing the files of the command line. All are vetted before any is stored, so a start that is refused changes
//! nothing for the servers that share the store.

use std::time::Duration;

use super::release::{Candidate, Release};
use super::vetting::{listed_editions, vet};
use crate::hub::{Hub, PublishingTurn};
use crate::{clock::Beginning, trouble::Trouble};

const LONGEST_LOOK: Duration = Duration::from_secs(5);

#[derive(Debug, thiserror::Error)]
#[error("{file} cannot be served. {cause}")]
pub struct Unserved {
    file: String,
    cause: Trouble,
}

/// Each with its file, as the command line names it.
pub struct FileReleases<'a> {
    releases: Vec<(String, Release)>,
    pub warnings: Vec<String>,
    _turn: PublishingTurn<'a>,
}

impl<'a> FileReleases<'a> {
    pub async fn vet(
        hub: &Hub,
        turn: PublishingTurn<'a>,
        candidates: Vec<(String, Candidate)>,
    ) -> Result<Self, Unserved> {
        let (mut releases, mut warnings) = (Vec::new(), Vec::new());
        let mut neighbours = listed_editions(hub);
        for (file, candidate) in candidates {
            let release = Release::of(hub, candidate).await.map_err(of_file(&file))?;
            neighbours.retain(|other| other.workflow != release.edition.workflow);
            neighbours.push(release.edition.clone());
            releases.push((file, release));
        }
        for (file, release) in &releases {
            let found = vet(hub, &release.edition, &neighbours).await.map_err(of_file(file))?;
            warnings.extend(found.iter().map(|warning| format!("{file}: {warning}")));
        }
        Ok(Self { releases, warnings, _turn: turn })
    }

    pub async fn publish(self, hub: &Hub) -> Result<(), Unserved> {
        for (file, release) in self.releases {
            let mut beginning = Beginning::of(hub, &release.edition);
            // An API that is down must not keep the server from starting. Its poll goes on trying, and tells why.
            _ = tokio::time::timeout(LONGEST_LOOK, beginning.look(hub, &release.edition)).await;
            release.store_and_list(hub, beginning).await.map_err(of_file(&file))?;
        }
        Ok(())
    }
}

fn of_file(file: &str) -> impl FnOnce(Trouble) -> Unserved {
    move |cause| Unserved { file: file.to_owned(), cause }
}
