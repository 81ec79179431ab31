//! Temporal as a server's cluster.

use std::time::Duration;

use planwire_server::elsewhere::{Account, Alarm, Asked, Cluster};
use temporalio_client::errors::WorkflowInteractionError;
use temporalio_client::{
    WorkflowExecutionStatus, WorkflowStartOptions, WorkflowTerminateOptions, grpc::WorkflowService, tonic::Request,
};
use temporalio_common::protos::temporal::api::workflowservice::v1::{
    DescribeNamespaceRequest, DescribeTaskQueueRequest,
};
use temporalio_common::protos::temporal::api::{enums::v1::TaskQueueType, taskqueue::v1::TaskQueue};

use crate::execution::{Execution, Start};
use crate::{alarms, link::Link, payload::Json};

/// Going on from a long journal takes seconds. This is also how long the runs of a worker that has died may stand still.
const LONGEST_STEP: Duration = Duration::from_secs(30);
/// Temporal would try for ever, and the run could not even be stopped.
const ATTEMPTS_OF_A_STEP: i32 = 4;

impl Cluster for Link {
    fn tell<'a>(&'a self, address: &'a str, is_stopping: bool) -> Asked<'a, ()> {
        Box::pin(async move {
            let (client, start) = (self.client().await?, Json(Start::at(address)));
            let options =
                WorkflowStartOptions::new(&self.task_queue, self.id_of(address)).task_timeout(LONGEST_STEP).build();
            let told = async {
                match is_stopping {
                    true => client
                        .signal_with_start_workflow(Execution::run, start, Execution::stop, (), options)
                        .await
                        .map(drop),
                    false => client
                        .signal_with_start_workflow(Execution::run, start, Execution::wake, (), options)
                        .await
                        .map(drop),
                }
            };
            self.patiently(told).await
        })
    }

    fn is_open<'a>(&'a self, address: &'a str) -> Asked<'a, bool> {
        Box::pin(async move {
            let execution = self.client().await?.get_workflow_handle::<Execution>(self.id_of(address));
            let describing = async {
                match execution.describe(Default::default()).await {
                    Err(WorkflowInteractionError::NotFound(_)) => Ok(None),
                    found => found.map(Some),
                }
            };
            let Some(found) = self.patiently(describing).await? else { return Ok(false) };
            if found
                .raw_description
                .pending_workflow_task
                .as_ref()
                .is_some_and(|step| step.attempt > ATTEMPTS_OF_A_STEP)
            {
                let options =
                    WorkflowTerminateOptions::builder().reason("It is stuck. Its run goes on from its journal.");
                return self.patiently(execution.terminate(options.build())).await.map(|()| false);
            }
            Ok(matches!(found.status(), WorkflowExecutionStatus::Running | WorkflowExecutionStatus::ContinuedAsNew))
        })
    }

    fn account<'a>(&'a self, address: &'a str) -> Asked<'a, Option<Account>> {
        Box::pin(async move {
            let execution = self.client().await?.get_workflow_handle::<Execution>(self.id_of(address));
            Ok(self.patiently(execution.query(Execution::account, (), Default::default())).await?.0)
        })
    }

    fn keep_alarms<'a>(&'a self, alarms: &'a [Alarm]) -> Asked<'a, ()> {
        Box::pin(alarms::keep(self, alarms))
    }

    fn has_workers(&self) -> Asked<'_, bool> {
        Box::pin(async {
            let task_queue = Some(TaskQueue { name: self.task_queue.clone(), ..Default::default() });
            let (namespace, task_queue_type) = (self.namespace.clone(), TaskQueueType::Workflow.into());
            let asked = DescribeTaskQueueRequest { namespace, task_queue, task_queue_type, ..Default::default() };
            let mut client = self.client().await?.clone();
            Ok(!self.patiently(client.describe_task_queue(Request::new(asked))).await?.into_inner().pollers.is_empty())
        })
    }

    fn check(&self) -> Asked<'_, ()> {
        Box::pin(async {
            let asked = DescribeNamespaceRequest { namespace: self.namespace.clone(), ..Default::default() };
            let mut client = self.client().await?.clone();
            self.patiently(client.describe_namespace(Request::new(asked))).await.map(drop)
        })
    }
}
