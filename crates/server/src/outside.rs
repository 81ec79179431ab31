//! What the program gives the server to reach the world with, and the way to the thread on which that can be used.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use planwire_connect::{host::Host, provider::ModelSettings};
use planwire_run::RunOptions;
use tokio::sync::{mpsc, oneshot};

pub trait Outside {
    /// For one run or errand. `model` stands in for that of the command line.
    fn host(&self, model: Option<ModelSettings>) -> Box<dyn RunHost>;

    /// The base and the secrets of the command line.
    fn options(&self) -> RunOptions;

    /// The names of the stdio MCP servers that its hosts can start.
    fn programs(&self) -> Vec<&str>;

    /// A line for whoever looks after the server.
    fn log(&self, line: &str);
}

pub trait RunHost: Host {
    /// Ends the programs that it has started.
    fn close(self: Box<Self>) -> LocalBoxFuture<'static, ()>;
}

type Errand = Box<dyn FnOnce(Rc<dyn Outside>) -> LocalBoxFuture<'static, ()> + Send>;

/// A host's futures cannot leave their thread, which a route's have to be able to.
pub struct Engine(mpsc::UnboundedSender<Errand>);

#[derive(Debug, thiserror::Error)]
#[error("The server broke this off. If it is not being stopped, its log says why.")]
pub struct BrokenOff;

impl Engine {
    /// The future does its errands, and is to be polled in a `LocalSet`.
    pub fn new(outside: Rc<dyn Outside>) -> (Self, impl Future<Output = ()>) {
        let (errands, mut coming) = mpsc::unbounded_channel::<Errand>();
        let working = async move {
            while let Some(errand) = coming.recv().await {
                tokio::task::spawn_local(errand(outside.clone()));
            }
        };
        (Self(errands), working)
    }

    /// The work goes on to its end, also if the caller is dropped.
    pub async fn run<F>(&self, work: impl FnOnce(Rc<dyn Outside>) -> F + Send + 'static) -> Result<F::Output, BrokenOff>
    where
        F: Future<Output: Send> + 'static,
    {
        let (tell, told) = oneshot::channel();
        self.start(async |outside| _ = tell.send(work(outside).await));
        told.await.or(Err(BrokenOff))
    }

    pub fn start<F: Future<Output = ()> + 'static>(&self, work: impl FnOnce(Rc<dyn Outside>) -> F + Send + 'static) {
        _ = self.0.send(Box::new(|outside| Box::pin(work(outside))));
    }
}
