//! The workflows that come with the app.

use planwire_document::{Document, Edit, Tool};
use planwire_import::load::load;

/// Calls the sample API of `planwire serve`.
const BIRD_REPORT: &str = include_str!("../../../public/examples/bird-report.json");
/// Reads files that lie beside the page, so it runs on any host.
const CITY_GUIDE: &str = include_str!("../../../public/examples/city-guide.json");

/// The gallery, in order. A card is made from the file alone: its name, task, graph and tools.
const GALLERY: &[&str] = &[
    CITY_GUIDE,
    include_str!("../../../public/examples/support-desk.json"),
    include_str!("../../../public/examples/ticket-triage.json"),
    include_str!("../../../public/examples/sales-report.json"),
    include_str!("../../../public/examples/handbook-answers.json"),
    include_str!("../../../public/examples/weather-board.json"),
    include_str!("../../../public/examples/night-out.json"),
    include_str!("../../../public/examples/web-research.json"),
    BIRD_REPORT,
    include_str!("../../../public/examples/nature-walk.json"),
    include_str!("../../../public/examples/truck-delivery.json"),
];

pub fn all() -> impl Iterator<Item = Document> {
    GALLERY.iter().copied().map(bundled)
}

pub fn city_guide() -> Document {
    bundled(CITY_GUIDE)
}

/// The sample tools, and no steps.
pub fn starter() -> Document {
    let tools = bundled(BIRD_REPORT).tools().iter().map(|tool| tool.json().clone()).collect();
    let mut document = Document::default();
    _ = document.apply(&Edit::PutTools { tools });
    document
}

/// Whether a step calls the sample API or, where there are no steps yet, a tool on offer would.
pub fn needs_sample_api(document: &Document) -> bool {
    let is_sample = |tool: &Tool| tool.http_url().is_some_and(|url| url.starts_with("samples/"));
    match document.steps() {
        [] => document.tools().iter().any(|tool| is_sample(tool)),
        _ => document.called_tools().into_iter().any(|tool| is_sample(tool)),
    }
}

pub fn needs_model(document: &Document) -> bool {
    document.steps().iter().any(|step| document.uses_model(step))
}

pub fn needs_mcp_server(document: &Document) -> bool {
    document.called_tools().into_iter().any(|tool| tool.keys().mcp.is_some())
}

fn bundled(file: &str) -> Document {
    load(file.as_bytes(), None).unwrap_or_default()
}
