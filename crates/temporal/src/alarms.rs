//! Schedules as Temporal's own. Each starts a small workflow, in which a worker looks whether a run is due.

use futures::TryStreamExt;
use planwire_schedule::Calendar;
use planwire_server::elsewhere::{Alarm, ClusterError};
use serde::{Deserialize, Serialize};
use temporalio_client::schedules::{CreateScheduleOptions, ScheduleAction, ScheduleCalendarSpec, ScheduleError};
use temporalio_client::schedules::{ScheduleOverlapPolicy, ScheduleSpec};
use temporalio_client::tonic::Code;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{WorkflowContext, WorkflowResult};

use crate::activities::{Activities, Ring, until_done};
use crate::{execution::now_ms, link::Link, payload::Json};

#[derive(Serialize, Deserialize)]
pub struct Which {
    workflow: String,
    source: String,
}

#[workflow]
#[derive(Default)]
pub struct Ringing;

#[workflow_methods]
impl Ringing {
    #[run(name = "planwire-schedule")]
    pub async fn run(context: &mut WorkflowContext<Self>, which: Json<Which>) -> WorkflowResult<()> {
        let Which { workflow, source } = which.0;
        let ring = Ring { workflow, source, rang_ms: now_ms(context) };
        Ok(context.execute_activity(Activities::look_at_schedule, Json(ring), until_done()).await?)
    }
}

/// All are made each time, as Temporal's list of them lags behind.
pub async fn keep(link: &Link, alarms: &[Alarm]) -> Result<(), ClusterError> {
    let (client, prefix) = (link.client().await?, link.id_of("schedule/"));
    let id_of = |alarm: &Alarm| format!("{prefix}{}/{}", alarm.workflow, alarm.source.replace(' ', "-"));
    let mut refusal = None;
    for alarm in alarms {
        let which = Json(Which { workflow: alarm.workflow.clone(), source: alarm.source.clone() });
        let options = CreateScheduleOptions::builder()
            .action(ScheduleAction::start_workflow(Ringing::run, which, &link.task_queue, id_of(alarm)))
            .spec(spec_of(&alarm.calendar))
            // One look makes up for any number of missed times, also for those before this.
            .overlap_policy(ScheduleOverlapPolicy::BufferOne)
            .trigger_immediately(true);
        let making = async { unless(Code::AlreadyExists, client.create_schedule(id_of(alarm), options.build()).await) };
        // One that is refused holds up no other.
        if let Err(cause) = link.patiently(making).await {
            refusal.get_or_insert(ClusterError(format!("This is about a schedule of `{}`. {cause}", alarm.workflow)));
        }
    }
    let listing = client.list_schedules(Default::default()).map_ok(|listed| listed.schedule_id().to_owned());
    for id in link.patiently(listing.try_collect::<Vec<_>>()).await? {
        if id.starts_with(&prefix) && !alarms.iter().any(|alarm| id_of(alarm) == id) {
            let removing =
                async { unless(Code::NotFound, client.get_schedule_handle(id).delete(Default::default()).await) };
            link.patiently(removing).await?;
        }
    }
    refusal.map_or(Ok(()), Err)
}

fn unless<T>(harmless: Code, done: Result<T, ScheduleError>) -> Result<(), ScheduleError> {
    match done {
        Err(ScheduleError::Rpc(status)) if status.code() == harmless => Ok(()),
        done => done.map(drop),
    }
}

fn spec_of(Calendar { seconds, minutes, hours, days, months, weekdays, zone, landings }: &Calendar) -> ScheduleSpec {
    let any_of = |values: &[u16]| Vec::from_iter(values.iter().map(u16::to_string)).join(",");
    let usual = ScheduleCalendarSpec::builder()
        .second(any_of(seconds))
        .minute(any_of(minutes))
        .hour(any_of(hours))
        .day_of_month(any_of(days))
        .month(any_of(months))
        .day_of_week(any_of(weekdays));
    let single = landings.iter().map(|time| {
        ScheduleCalendarSpec::builder()
            .second(time.second().to_string())
            .minute(time.minute().to_string())
            .hour(time.hour().to_string())
            .day_of_month(time.day().to_string())
            .month(time.month().to_string())
            .year(time.year().to_string())
            .build()
    });
    ScheduleSpec::builder().calendars(single.chain([usual.build()]).collect()).timezone_name(zone.clone()).build()
}
