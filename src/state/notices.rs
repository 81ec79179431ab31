//! Short messages that float over the page. Errors and some warnings stay until dismissed; the rest fade.

use std::{sync::Arc, time::Duration};

use leptos::prelude::*;

use crate::vocabulary::Tone;

const MOST_SHOWN: usize = 3;
const LIFETIME: Duration = Duration::from_secs(6);
const LIFETIME_WITH_ACTION: Duration = Duration::from_secs(20);

type Action = (&'static str, Arc<dyn Fn() + Send + Sync>);

#[derive(Clone)]
pub struct Notice {
    pub id: u32,
    pub tone: Tone,
    pub text: String,
    pub action: Option<Action>,
    lasts: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Notices {
    pub shown: RwSignal<Vec<Notice>>,
    last_id: StoredValue<u32>,
}

impl Notices {
    pub fn show(self, tone: Tone, text: impl ToString) {
        self.push(tone, text.to_string(), None, tone == Tone::Danger);
    }

    /// For what would do harm if it were missed. Gives the notice's id.
    pub fn warn_until_dismissed(self, text: String) -> u32 {
        self.push(Tone::Warning, text, None, true);
        self.last_id.get_value()
    }

    /// A notice with a button.
    pub fn offer(self, tone: Tone, text: impl ToString, label: &'static str, act: impl Fn() + Send + Sync + 'static) {
        self.push(tone, text.to_string(), Some((label, Arc::new(act))), tone == Tone::Danger);
    }

    fn push(self, tone: Tone, text: String, action: Option<Action>, lasts: bool) {
        self.last_id.update_value(|id| *id += 1);
        let id = self.last_id.get_value();
        if !lasts {
            set_timeout(move || self.dismiss(id), if action.is_some() { LIFETIME_WITH_ACTION } else { LIFETIME });
        }
        self.shown.update(|shown| {
            shown.retain(|notice| notice.text != text);
            if shown.len() >= MOST_SHOWN {
                shown.remove(shown.iter().position(|notice| !notice.lasts).unwrap_or_default());
            }
            shown.push(Notice { id, tone, text, action, lasts });
        });
    }

    /// Those that would fade anyway and offer nothing, when something begins that they would seem to be about.
    pub fn dismiss_passing(self) {
        self.shown.update(|shown| shown.retain(|notice| notice.lasts || notice.action.is_some()));
    }

    pub fn dismiss(self, id: u32) {
        self.shown.update(|shown| shown.retain(|notice| notice.id != id));
    }
}
