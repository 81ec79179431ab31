//! A step of a draft, with what its tool says that it does.

use planwire_check::wiring::profile::{Port, Profile};
use planwire_check::wiring::terms::{Term, has_any, is_among, term, terms};
use planwire_document::{Document, Step, Tool};
use planwire_value::text::words;

use super::grammar::{PREPOSITIONS, READING, is_participle};

pub(super) struct Call<'a> {
    pub step: &'a Step,
    /// The clause that it was chosen for.
    pub clause: usize,
    pub profile: Profile<'a>,
    pub purpose: Purpose<'a>,
}

impl<'a> Call<'a> {
    pub fn new(step: &'a Step, clause: usize, catalog: &'a Document) -> Option<Self> {
        let tool = catalog.declared_tool(step.name())?;
        Some(Self { step, clause, profile: Profile::of_tool(tool, Some(catalog)), purpose: Purpose::of(tool) })
    }

    pub fn id(&self) -> String {
        self.step.id().to_owned()
    }

    /// The arguments that have a value.
    pub fn filled(&self) -> impl Iterator<Item = &Port<'a>> {
        self.profile.inputs.iter().filter(|port| port.path.get(self.step.args()).is_some())
    }

    pub fn reads_from(&self, other: &Self) -> bool {
        self.step.references().any(|(_, from)| from.step == other.step.id())
    }
}

/// A tool's name and the first sentence of its description. Later sentences tell of what it could do with other
/// arguments, or does not do.
pub(super) struct Purpose<'a> {
    pub tool: &'a Tool,
    pub name: Vec<String>,
    summary: Vec<String>,
    terms: Vec<Term>,
}

impl<'a> Purpose<'a> {
    pub fn of(tool: &'a Tool) -> Self {
        let line = tool.description().lines().next().unwrap_or_default();
        let (name, summary) = (words(tool.name()), words(line.split(". ").next().unwrap_or_default()));
        let terms = name.iter().chain(&summary).filter_map(|word| term(word)).collect();
        Self { tool, name, summary, terms }
    }

    /// Whether it has this word, given in lower case, or every part of it.
    pub fn has(&self, word: &str) -> bool {
        let parts = words(word);
        !parts.is_empty() && parts.iter().all(|part| term(part).is_some_and(|term| self.terms.contains(&term)))
    }

    /// Whether it has one of these words in this very form.
    pub fn spells(&self, list: &str) -> bool {
        self.name.iter().chain(&self.summary).any(|word| is_among(word, list))
    }

    /// By its binding, or by its verb where that says nothing: many searches are a POST.
    pub fn only_reads(&self) -> bool {
        let reads = |words: &[String]| words.first().is_some_and(|verb| is_among(verb.trim_end_matches('s'), READING));
        self.tool.is_read_only() || reads(&self.name) || reads(&self.summary)
    }

    pub fn deletes(&self) -> bool {
        self.tool.http_method().as_deref() == Some("DELETE") || self.has_verb("delete")
    }

    /// Whether `word` can be an order to call it.
    pub fn has_verb(&self, word: &str) -> bool {
        let Some(asked) = term(word) else { return self.name.first().is_some_and(|first| first == word) };
        let first = |words: &[String]| words.first().and_then(|word| term(word));
        // A name may begin with its object, as `issueDelete` does.
        let is_object = self.summary.iter().skip(1).any(|word| term(word) == Some(asked));
        let verbs: Vec<Term> =
            first(&self.summary).into_iter().chain(first(&self.name).filter(|_| !is_object)).collect();
        let are_alike = |list| has_any(&verbs, list) && has_any(&[asked], list);
        verbs.contains(&asked)
            || ["create add", "update edit set"].into_iter().any(are_alike)
            // To send an email is to email.
            || (has_any(&verbs, "send") && self.name.last().and_then(|word| term(word)) == Some(asked))
    }

    /// Whether `word` is what it acts on: the last noun of its name, or of the phrase after its description's verb.
    pub fn has_object(&self, word: &str) -> bool {
        let is_noun = |word: &&String| term(word).is_some() && !is_among(word, "list information info details");
        let named = self.name.iter().take_while(|word| !is_among(word, PREPOSITIONS)).last().filter(is_noun);
        let mut phrase = self.summary.iter().skip(1).skip_while(|word| !is_noun(word));
        let first = phrase.next();
        let rest = phrase.take_while(|word| (is_noun(word) && !is_participle(word)) || *word == "s");
        let described = rest.filter(is_noun).last().or(first);
        let asked = terms(word);
        // "Org" is short for "organization".
        let is_short_for =
            |noun: &str| word.len() >= 3 && noun.len() > word.len() + 3 && noun.starts_with(word.trim_end_matches('s'));
        named.into_iter().chain(described).any(|noun| term(noun) == asked.last().copied() || is_short_for(noun))
    }
}
