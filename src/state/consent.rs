//! What the user must agree to before the test cases run.

use planwire_check::review::Review;
use planwire_connect::http::Secrets;
use planwire_document::{Document, knowledge::is_searched};
use planwire_run::cases;

use crate::vocabulary::counted;

#[derive(Clone)]
pub struct Consent {
    pub document: Document,
    pub review: Review,
    pub needs_review: bool,
    pub warning: Option<String>,
    /// Of unapplied text.
    pub caution: Option<String>,
}

impl Consent {
    /// `None` when there is nothing to ask.
    pub fn needed(
        document: &Document,
        review: Review,
        is_trusted: bool,
        held: &Secrets,
        caution: Option<String>,
    ) -> Option<Self> {
        let warning = cases::needs_consent(document, &review).then(|| {
            let steps: Vec<String> =
                review.writes.iter().filter(|write| write.is_sent()).map(|write| format!("`{}`", write.step)).collect();
            let writes = match steps.is_empty() {
                true => String::new(),
                false => format!("The writes of {} are really sent. ", steps.join(", ")),
            };
            let cases = counted(planwire_document::cases::all(document).len(), "case");
            format!("{writes}The workflow runs once per case, for {cases}, and any approval is given without asking.")
        });
        let needs_review = !is_trusted && (!review.is_empty() || is_searched(document));
        let lacks_secret = !review.secrets.iter().all(|secret| held.contains(secret));
        (needs_review || lacks_secret || warning.is_some() || caution.is_some()).then(|| Self {
            document: document.clone(),
            review,
            needs_review,
            warning,
            caution,
        })
    }

    /// Whether agreeing to this lets writes be sent and approvals given.
    pub fn covers_writes(&self) -> bool {
        self.warning.is_some()
    }
}
