//! `planwire link`: a workflow's share link.

use planwire_document::link;
use url::Url;

use crate::input::{Workflow, web_address};
use crate::terminal::{Failure, print};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    workflow: Workflow,
    /// The address of the page that will open the link
    #[arg(long, value_name = "URL", value_parser = web_address)]
    base: Url,
}

pub fn link(args: &Args) -> Result<(), Failure> {
    print(&(link::create(args.base.as_str(), &args.workflow.open()?) + "\n"))
}
