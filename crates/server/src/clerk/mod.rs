//! What a cluster's worker does for the executions: all that takes the store, a secret or the network.

mod errands;
pub mod papers;
mod workshops;

use std::{rc::Rc, sync::Arc};

use base64::{Engine as _, prelude::BASE64_STANDARD};

use self::errands::Based;
use self::papers::{Found, Halt, Order, Reply, Request};
use self::workshops::{Client, Workshops};
use crate::outside::{Engine, Outside};
use crate::storage::{Storage, StorageError};
use crate::store::holding::{self, Rest};
use crate::store::{StoreError, facts, notices, queue, state, waits};
use crate::stretch::conclusion::{Held, conclude};
use crate::stretch::outset::edition_of;
use crate::stretch::parting::{Next, Parting};
use crate::{
    clock, cluster::Cluster, dispatch, edition::Edition, hub::Hub, objects::files_of, settings::Settings, upkeep,
};
use crate::{key::random_id, time::now_ms, trouble::Trouble};

/// It can be used from any thread. An error is a fault that may pass, so the same is to be asked again.
#[derive(Clone)]
pub struct Clerk {
    hub: Arc<Hub>,
    workshops: Workshops,
}

impl Clerk {
    /// Within a `LocalSet`, on whose thread it then makes its calls.
    pub async fn open(
        storage: Storage,
        cluster: Arc<dyn Cluster>,
        outside: Rc<dyn Outside>,
    ) -> Result<Self, StorageError> {
        storage.check(false).await?;
        let (engine, working) = Engine::new(outside.clone());
        let hub = Arc::new(Hub::new(Settings::of_worker(), storage, Some(cluster.clone()), engine));
        // If this fails now, each run says why.
        _ = hub.list_all().await;
        let shared = hub.clone();
        tokio::task::spawn_local(async move {
            let (hub, outside) = (&shared, &*outside);
            tokio::join!(
                working,
                dispatch::tell_for_ever(hub, &*cluster, outside),
                upkeep::watch_the_disk(hub, outside)
            )
        });
        Ok(Self { hub, workshops: Workshops::default() })
    }

    /// An execution that `is_cancelled` has its run stopped.
    pub async fn take_up(&self, address: String, is_cancelled: bool) -> Result<Found, Trouble> {
        let holder = random_id()?;
        let (hub, named) = (&self.hub, holder.clone());
        hub.catch_up().await?;
        let taken = hub.store.write(move |db| {
            if is_cancelled && let Some(run) = notices::run_at(db, &address)? {
                queue::stop(db, run, now_ms())?;
            }
            Ok((holding::take_up(db, &address, &named, now_ms())?, facts::get(db, facts::BASE_URL)?))
        });
        let (claimed, base) = match taken.await? {
            (Ok(claimed), base) => (claimed, base),
            (Err(rest), _) => return Ok(Found::Not(rest)),
        };
        let held = Held {
            run: claimed.id,
            workflow: claimed.workflow.clone(),
            version: claimed.version,
            holder: Some(holder.clone()),
        };
        let taken = match edition_of(hub, &claimed).await {
            Ok(edition) => {
                let folder = hub.objects.place(&files_of(claimed.id));
                let surveying = hub.engine.run(async move |outside| {
                    errands::survey(&edition, &Based::unless_own(outside, base), (claimed, holder), folder).await
                });
                surveying.await?
            }
            Err(next) => Err(next),
        };
        Ok(match taken {
            Ok(taken) => Found::Taken(Box::new(taken)),
            Err(next) => Found::Not(self.let_go(&held, next.into()).await),
        })
    }

    /// Dropping it gives up a call that is under way.
    pub async fn carry_out(&self, mut order: Order<Request>) -> Result<Reply, Trouble> {
        if let Err(halt) = self.store_changes(&mut order, None).await {
            return Ok(Reply::Halt(halt));
        }
        let (hub, Order { run, holder, workflow, version, base, request, .. }) = (&self.hub, order);
        Ok(match request {
            Request::Nothing => Reply::Nothing,
            Request::Task(task) => {
                let client = Client { run, holder, edition: self.edition(&workflow, version).await?, base };
                Reply::Done(Box::new(self.workshops.carry_out(hub, client, *task).await?))
            }
            Request::SaveFile { name, contents } => match BASE64_STANDARD.decode(contents) {
                Ok(bytes) => match hub.objects.put(&files_of(run), &name, bytes).await {
                    Ok(()) => Reply::Nothing,
                    Err(error) => Reply::Failed(error.to_string()),
                },
                Err(error) => Reply::Failed(format!("The file has been damaged on its way: {error}.")),
            },
            Request::State { key } => {
                hub.store.read(move |db| state::get(db, &workflow, &key)).await?.map_or(Reply::Nothing, Reply::State)
            }
            Request::Answers => Reply::Answers(hub.store.read(move |db| waits::answers(db, run)).await?),
        })
    }

    pub async fn conclude(&self, mut order: Order<Parting>) -> Result<Rest, Trouble> {
        // Should this be cut off, the execution may take its last step anew and come to other changes. It must then find
        // that it no longer holds the run.
        let parted = format!("{} parted", order.holder);
        let (parting, holder) = match self.store_changes(&mut order, Some(parted.clone())).await {
            Ok(()) => (order.request, parted),
            Err(Halt::Replaced) => return Ok(Rest::Again),
            Err(Halt::Unstored(fault)) => (Next::unstored(fault).into(), order.holder),
        };
        // For the workflows that follow its failure.
        if matches!(parting.next, Next::Failed { .. } | Next::Broken(_)) {
            self.hub.catch_up().await?;
        }
        let held = Held { run: order.run, workflow: order.workflow, version: order.version, holder: Some(holder) };
        Ok(self.let_go(&held, parting).await)
    }

    /// For an alarm that has rung at this time.
    pub async fn look_at_schedule(&self, workflow: &str, source: &str, rang_ms: u64) -> Result<(), Trouble> {
        self.hub.catch_up().await?;
        clock::ring(&self.hub, workflow, source, rang_ms).await.map_err(Trouble::conflict)
    }

    async fn edition(&self, workflow: &str, version: u32) -> Result<Arc<Edition>, Trouble> {
        if self.hub.listed(workflow).is_none_or(|listed| listed.edition.number < version) {
            // This only spares reading the version for each call.
            _ = self.hub.catch_up().await;
        }
        self.hub.edition(workflow, version).await
    }

    async fn let_go(&self, held: &Held, parting: Parting) -> Rest {
        let (rest, line) = conclude(&self.hub, held, parting).await;
        // The runs that follow its failure, or have waited for their turn.
        self.hub.underway.work.notify_one();
        if let Some(line) = line {
            _ = self.hub.engine.run(async move |outside| outside.log(&line)).await;
        }
        rest
    }

    /// Those that no other order has brought already.
    async fn store_changes<T>(&self, order: &mut Order<T>, next_holder: Option<String>) -> Result<(), Halt> {
        let (run, earlier) = (order.run, order.earlier_changes);
        let all =
            Arc::new((std::mem::take(&mut order.changes), order.workflow.clone(), order.holder.clone(), next_holder));
        let is_held = self.hub.store.insist(move |db| {
            let (changes, workflow, holder, next_holder) = &*all;
            let Some(applied) = holding::applied(db, run, holder)? else { return Ok(false) };
            let Some(known) = applied.checked_sub(earlier) else { return Ok(false) };
            if known < changes.len() {
                changes[known..].iter().try_for_each(|change| change.apply(db, run, workflow))?;
                holding::note_applied(db, run, earlier + changes.len())?;
            }
            next_holder.iter().try_for_each(|next| holding::hand_on(db, run, next))?;
            Ok::<_, StoreError>(true)
        });
        is_held.await.map_err(|fault| Halt::Unstored(fault.to_string()))?.then_some(()).ok_or(Halt::Replaced)
    }
}
