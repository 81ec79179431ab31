//! Where a version's schedules and polls start from. It is stored together with the change of the workflow, so a
//! crash cannot come between the two.

use std::sync::Arc;

use futures::future::join_all;
use planwire_api::Standing;
use planwire_document::trigger::{Poll, Trigger};

use super::look::{LookError, look};
use super::{news::since_ms, watcher::watches_of};
use crate::store::watches::{self, Watch};
use crate::store::{Db, StoreError};
use crate::{edition::Edition, hub::Hub, time::now_ms, trouble::Trouble};

pub struct Beginning {
    workflow: String,
    schedules: Vec<Watch>,
    polls: Vec<(Watch, Option<Baseline>)>,
}

struct Baseline {
    asked_ms: u64,
    marks: Vec<String>,
}

impl Beginning {
    /// A poll that is new takes its first list once it is live.
    pub fn of(hub: &Hub, edition: &Edition) -> Self {
        let mut beginning = Self { workflow: edition.workflow.clone(), schedules: Vec::new(), polls: Vec::new() };
        for (_, trigger, watch) in watches_of(hub, edition) {
            match trigger {
                Trigger::Poll(_) => beginning.polls.push((watch, None)),
                _ => beginning.schedules.push(watch),
            }
        }
        beginning
    }

    pub fn has_polls(&self) -> bool {
        !self.polls.is_empty()
    }

    /// Reads the list of each poll that is new, so that all which comes after this starts a run. One that fails is
    /// left as [`Self::of`] has it.
    pub async fn look(&mut self, hub: &Hub, edition: &Arc<Edition>) -> Result<(), Trouble> {
        let polls =
            edition.triggers.iter().filter_map(|it| if let Trigger::Poll(poll) = it { Some(poll) } else { None });
        let looks = polls.zip(&mut self.polls).map(async |(poll, (watch, taken))| {
            let failed = |error| Trouble::unfit(format!("The poll of `{}` cannot read its list. {error}", poll.tool));
            *taken = baseline(hub, edition, poll, watch.clone()).await.map_err(failed)?;
            Ok(())
        });
        join_all(looks).await.into_iter().collect()
    }

    /// Those that the workflow had already go on from where they are, and any others that it had are forgotten.
    pub fn store(&self, db: &Db, standing: Standing) -> Result<(), StoreError> {
        let schedules = if standing == Standing::Live { &self.schedules[..] } else { &[] };
        let polls = if standing == Standing::Unpublished { &[] } else { &self.polls[..] };
        let kept = schedules.iter().chain(polls.iter().map(|(watch, _)| watch));
        watches::keep_only(db, &self.workflow, &Vec::from_iter(kept.map(|watch| watch.source.as_str())))?;
        schedules.iter().try_for_each(|watch| watch.begin(db, now_ms(), &[]))?;
        let mut taken = polls.iter().filter_map(|(watch, baseline)| Some((watch, baseline.as_ref()?)));
        taken.try_for_each(|(watch, baseline)| watch.begin(db, baseline.asked_ms, &baseline.marks))
    }
}

async fn baseline(hub: &Hub, edition: &Arc<Edition>, poll: &Poll, watch: Watch) -> Result<Option<Baseline>, LookError> {
    if hub.store.read(move |db| watch.progress(db)).await?.is_some() {
        return Ok(None);
    }
    let asked_ms = now_ms();
    let list = look(hub, edition, poll, since_ms(asked_ms, asked_ms, asked_ms)).await?;
    Ok(Some(Baseline { asked_ms, marks: list.baseline()? }))
}
