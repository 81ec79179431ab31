//! All that the model is to read next, laid out to fit its context.

use planwire_connect::provider::{Message, Role};
use planwire_document::Tool;
use planwire_value::text::start_of;

use crate::offer::{Offer, Opening};
use crate::prompt::{Examples, Exchange, Prompter};
use crate::signature::Detail;

// The first prompt's size in bytes, which grows a little with the catalog.
const USUAL_SIZE: usize = 23_500;
const LARGEST_SIZE: usize = 31_500;
const USUAL_TOOLS: usize = 500;
const SIZE_PER_FURTHER_TOOL: usize = 5;
/// A long task or plan does not take the tools' room, unless the context is what limits it.
const LEAST_TOOL_ROOM: usize = 12_000;
const ROOM_PER_FINDING: usize = 4000;
/// In less than this, the worked examples give way to the tools.
const SMALLEST_WITH_EXAMPLES: usize = 8000;
/// A context that is smaller than this is most likely a small model's.
const SMALL_CONTEXT: usize = 16_000;
/// What the first prompt leaves free for a repair. While that is enough, the tools stay as they were, and a server need
/// not read them again, which takes a small machine minutes.
const REPAIR_PART: usize = 7;
const LEAST_ROOM_PER_FINDING: usize = 600;
/// What a server adds around each message.
const MESSAGE_OVERHEAD: usize = 24;
const SHORTEST_CUT: usize = 600;
const MOST_REFITS: usize = 4;

#[derive(Default)]
pub(super) struct Conversation<'a> {
    /// Searches and lookups. They stay in the prompt.
    pub findings: Vec<Exchange<'a>>,
    /// Only the latest faulty reply goes back, so that the prompt does not outgrow a small model's context.
    pub repair: Option<Exchange<'a>>,
}

pub(super) struct Prompt<'a> {
    pub messages: Vec<Message>,
    /// Those of the first message.
    pub shortlist: Vec<&'a Tool>,
    pub is_whole: bool,
    /// Those of any message, and whether each is there in full.
    pub shown: Vec<(&'a Tool, bool)>,
}

impl<'a> Conversation<'a> {
    /// `None` if nothing that could be said is within `ceiling`, in the bytes that [`size_of`] counts.
    pub fn prompt(&self, prompter: &Prompter<'_>, offer: &Offer<'a>, ceiling: Option<usize>) -> Option<Prompt<'a>> {
        let ceiling = ceiling.unwrap_or(usize::MAX);
        let examples = match ceiling {
            ..SMALLEST_WITH_EXAMPLES => Examples::None,
            SMALLEST_WITH_EXAMPLES..SMALL_CONTEXT => Examples::AsTurns,
            _ => Examples::InInstructions,
        };
        let (preamble, request) = (prompter.preamble(examples), prompter.request(offer));
        let further = prompter.catalog.tools().len().saturating_sub(USUAL_TOOLS);
        let usual = (USUAL_SIZE + further * SIZE_PER_FURTHER_TOOL).min(LARGEST_SIZE);
        let fixed = size_of(&preamble) + request.len() + MESSAGE_OVERHEAD;
        let said = self.exchanges().map(|it| it.reply.len() + it.answer.len() + 2 * MESSAGE_OVERHEAD).sum::<usize>();
        let findings = self.exchanges().map(|exchange| exchange.found.len()).sum::<usize>();

        let mut spare = ceiling.checked_sub(fixed + said)?;
        let for_repair = if examples == Examples::None { 0 } else { ceiling.min(SMALL_CONTEXT) / REPAIR_PART };
        let first_room =
            usual.saturating_sub(fixed).max(LEAST_TOOL_ROOM).min((ceiling - fixed).saturating_sub(for_repair));
        for _ in 0..MOST_REFITS {
            let share = |room: usize| ROOM_PER_FINDING.min(room / findings.max(1));
            let beside_first = share(spare.saturating_sub(first_room));
            let per_finding = if beside_first >= LEAST_ROOM_PER_FINDING { beside_first } else { share(spare / 2) };
            let room = first_room.min(spare - per_finding * findings);
            let Opening { text, mut listing, is_whole } = offer.opening(room);
            let shortlist = listing.shown().collect();
            let first = Message::new(Role::User, format!("Tools:\n{text}{request}"));
            let mut messages = [preamble.as_slice(), &[first]].concat();
            for Exchange { reply, found, answer } in self.exchanges() {
                let found: String = found.iter().map(|found| offer.answer(found, &mut listing, per_finding)).collect();
                messages.extend([Message::new(Role::Assistant, reply), Message::new(Role::User, found + answer)]);
            }
            // Headings are not in the rooms, and a tool that must be shown may be larger than its room.
            match size_of(&messages).saturating_sub(ceiling) {
                0 => {
                    let shown = listing.shown().map(|tool| (tool, listing.detail_of(tool) == Some(Detail::Full)));
                    return Some(Prompt { messages, shortlist, is_whole, shown: shown.collect() });
                }
                excess => spare = spare.saturating_sub(2 * excess),
            }
        }
        None
    }

    /// Gives up the end of a long reply or list of problems, or else the oldest finding. False once nothing is left to give.
    pub fn shorten(&mut self) -> bool {
        let exchanges = self.findings.iter_mut().chain(&mut self.repair);
        let longest = exchanges.flat_map(|it| [&mut it.reply, &mut it.answer]).max_by_key(|text| text.len());
        if let Some(text) = longest.filter(|text| text.len() > SHORTEST_CUT) {
            *text = start_of(text, text.chars().count() / 2);
            return true;
        }
        if self.findings.is_empty() {
            return false;
        }
        self.findings.remove(0);
        true
    }

    fn exchanges(&self) -> impl Iterator<Item = &Exchange<'a>> {
        self.findings.iter().chain(&self.repair)
    }
}

pub(super) fn size_of(messages: &[Message]) -> usize {
    messages.iter().map(|message| message.content.len() + MESSAGE_OVERHEAD).sum()
}
