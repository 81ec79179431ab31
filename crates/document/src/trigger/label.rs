//! A trigger in a few words.

use super::Trigger;

impl Trigger {
    /// Such as `Every weekday at 08:00`. A cron line that is faulty, or that a page cannot read yet, stands as it is.
    pub fn label(&self) -> String {
        match self {
            Self::Schedule(schedule) => planwire_schedule::in_words(&schedule.cron)
                .ok()
                .flatten()
                .unwrap_or_else(|| format!("Schedule {}", schedule.cron)),
            Self::Webhook(webhook) => format!("Webhook at /hooks/{}", webhook.path),
            Self::Form(form) => format!("Form at /forms/{}", form.path),
            Self::Poll(poll) => format!("Each new item of {}", poll.tool),
            Self::Failure(failure) => match failure.workflows.as_deref() {
                None => "When any other workflow fails".to_owned(),
                Some([only]) => format!("When “{only}” fails"),
                Some(several) => format!("When one of {} workflows fails", several.len()),
            },
        }
    }
}
