//! Recording an execution's history, and finding out whether this release could go on from it.

use std::{error::Error, sync::Arc};

use planwire_server::{elsewhere::ClusterError, objects::Objects};
use temporalio_client::{WorkflowExecutionInfo, WorkflowHistory};
use temporalio_sdk::workflow_replayer::{WorkflowReplayer, WorkflowReplayerOptions};

use crate::{codec, execution::Execution, link::Link};

impl Link {
    /// As the SDK's JSON, which is not that of Temporal's command line.
    pub async fn history(&self, address: &str, execution: &str) -> Result<Vec<u8>, ClusterError> {
        let named = WorkflowExecutionInfo::builder().namespace(self.namespace.clone()).workflow_id(self.id_of(address));
        let execution = named.run_id(execution.to_owned()).build().bind_untyped(self.client().await?.clone());
        self.patiently(execution.fetch_history(Default::default()).to_json()).await
    }
}

/// It fails if this release takes another course than the one that made the history.
pub async fn replay(history: &[u8], objects: Arc<dyn Objects>) -> Result<(), Box<dyn Error>> {
    let options = WorkflowReplayerOptions::new().register_workflow::<Execution>()?;
    let replayer = WorkflowReplayer::new(options.data_converter(codec::converter(objects)).build())?;
    Ok(replayer.replay_workflow(WorkflowHistory::from_json(history)?).await?)
}
