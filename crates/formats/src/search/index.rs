//! One source's passages, with the terms and the vectors that have been worked out so far.

use std::hash::Hasher;

use fnv::{FnvHashMap, FnvHasher};

use super::{split::Passage, terms, vectors::Vector};

/// Passages in one request to an embedding model, and in one stored record.
const BATCH: usize = 32;

#[derive(Default)]
pub(super) struct Index {
    pub name: String,
    pub passages: Vec<Passage>,
    /// The number of words in each passage that has been indexed.
    pub lengths: Vec<u32>,
    /// Of the first passages.
    pub vectors: Vec<Vector>,
    /// The place in `postings` of each stem, and of each word, which is thus stemmed only once.
    stems: FnvHashMap<String, usize>,
    words: FnvHashMap<String, usize>,
    postings: Vec<Vec<Posting>>,
}

pub(super) struct Posting {
    pub passage: u32,
    pub count: u32,
}

impl Index {
    pub fn new(name: &str, passages: Vec<Passage>) -> Self {
        Self { name: name.to_owned(), passages, ..Self::default() }
    }

    pub fn postings(&self, stem: &str) -> &[Posting] {
        self.stems.get(stem).map_or(&[], |term| &self.postings[*term])
    }

    /// Indexes one more passage, if one is left, and gives its size.
    pub fn advance(&mut self) -> Option<usize> {
        let (passage, mut length) = (self.lengths.len() as u32, 0);
        let text = searched(self.passages.get(self.lengths.len())?);
        // A file is often named for its subject.
        let title = self.name.rsplit_once('.').map_or(&*self.name, |(title, _)| title);
        terms::each_word(&format!("{title}\n{text}"), &mut |word| {
            let term = self.words.get(word).copied().unwrap_or_else(|| {
                let term = *self.stems.entry(terms::stem(word)).or_insert(self.postings.len());
                self.postings.resize_with(self.stems.len(), Vec::new);
                self.words.insert(word.to_owned(), term);
                term
            });
            match self.postings[term].last_mut() {
                Some(last) if last.passage == passage => last.count += 1,
                _ => self.postings[term].push(Posting { passage, count: 1 }),
            }
            length += 1;
        });
        self.lengths.push(length);
        Some(text.len())
    }

    /// The number of the first batch without vectors, and its texts.
    pub fn next_batch(&self) -> (usize, Vec<String>) {
        let waiting = self.passages.iter().skip(self.vectors.len());
        (self.vectors.len() / BATCH, waiting.take(BATCH).map(searched).collect())
    }
}

fn searched(Passage { place, is_under_heading, text }: &Passage) -> String {
    if *is_under_heading && !place.is_empty() { format!("{place}\n{text}") } else { text.clone() }
}

/// Tells stored vectors from those of passages that another version cut differently.
pub(super) fn fingerprint(texts: &[String]) -> String {
    let mut hasher = FnvHasher::default();
    hasher.write(texts.join("\0").as_bytes());
    format!("{:016x}", hasher.finish())
}
