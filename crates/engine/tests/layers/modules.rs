//! Which modules of one crate import which, read from the tokens of their source.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names from the crate's root down.
type Path = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each name that it imports stands for, as written.
    imports: BTreeMap<String, Path>,
    /// Every path that it writes, in a `use` or anywhere else.
    mentions: Vec<Path>,
}

#[derive(Default)]
pub struct Crate(BTreeMap<Path, Module>);

impl Crate {
    /// `file` is seen from `src`.
    pub fn add(&mut self, file: &str, source: &str) {
        let names = file.trim_end_matches(".rs").split('/').filter(|name| *name != "mod");
        let path: Path = if ["lib.rs", "main.rs"].contains(&file) { vec![] } else { names.map(Into::into).collect() };
        self.scan(&path, source.parse().unwrap());
    }

    fn scan(&mut self, module: &Path, tokens: TokenStream) {
        self.0.entry(module.clone()).or_default();
        let mut tokens: VecDeque<TokenTree> = tokens.into_iter().collect();
        while let Some(token) = tokens.pop_front() {
            match (&token, tokens.front(), tokens.get(1)) {
                (TokenTree::Group(group), ..) => self.scan(module, group.stream()),
                // `pub(in crate::run)` imports nothing.
                (word, Some(TokenTree::Group(_)), _) if is(word, "pub") => _ = tokens.pop_front(),
                (word, Some(name), Some(TokenTree::Group(body))) if is(word, "mod") => {
                    self.scan(&[&module[..], &[name.to_string()]].concat(), body.stream());
                    tokens.drain(..2);
                }
                (word, ..) if is(word, "use") => {
                    let own = self.0.get_mut(module).unwrap();
                    for (name, path) in tree(&mut tokens, Vec::new()) {
                        own.mentions.push(path.clone());
                        own.imports.insert(name, path);
                    }
                }
                (TokenTree::Ident(_), Some(one), Some(two)) if is(one, ":") && is(two, ":") => {
                    tokens.push_front(token);
                    let paths = tree(&mut tokens, Vec::new()).into_iter().map(|(_, path)| path);
                    self.0.get_mut(module).unwrap().mentions.extend(paths);
                }
                _ => {}
            }
        }
    }

    /// The module that defines what `path` names in `module`, seen through re-exports. `None` for another crate's.
    fn resolve(&self, module: &Path, path: &[String], hops: usize) -> Option<Path> {
        let mut at = module.clone();
        for (index, name) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => at.clear(),
                "super" => _ = at.pop(),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => {
                    return match self.0[&at].imports.get(name) {
                        Some(meant) => self.resolve(&at, &[meant, &path[index + 1..]].concat(), hops.checked_sub(1)?),
                        None => (index > 0).then_some(at),
                    };
                }
            }
        }
        Some(at)
    }

    /// Each import that is part of a circle among the children of one module, with all that lies below them.
    pub fn cycles(&self) -> Vec<String> {
        let mut edges: BTreeMap<(Path, Path), BTreeSet<String>> = BTreeMap::new();
        for (from, module) in &self.0 {
            for path in &module.mentions {
                let Some(to) = self.resolve(from, path, 16) else { continue };
                // There is no such place where one is the other's ancestor.
                if let Some(fork) = from.iter().zip(&to).position(|(one, other)| one != other) {
                    let edge = edges.entry((from[..=fork].to_vec(), to[..=fork].to_vec())).or_default();
                    edge.insert(format!("{} uses {}", from.join("::"), path.last().unwrap()));
                }
            }
        }
        let leads = |start: &Path, end: &Path| {
            let (mut open, mut seen) = (vec![start], BTreeSet::new());
            while let Some(next) = open.pop() {
                open.extend(edges.keys().filter(|(from, to)| from == next && seen.insert(to)).map(|(_, to)| to));
            }
            seen.contains(end)
        };
        let circular = edges.iter().filter(|((from, to), _)| leads(to, from));
        let line = |((from, to), uses): (&(Path, Path), &BTreeSet<String>)| {
            format!("{} -> {}: {}", from.join("::"), to.join("::"), Vec::from_iter(uses.iter().cloned()).join(", "))
        };
        circular.map(line).collect()
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

/// Takes a path, or a tree of paths in braces, and gives each with the name that it is imported under.
fn tree(tokens: &mut VecDeque<TokenTree>, mut path: Path) -> Vec<(String, Path)> {
    loop {
        match tokens.front().cloned() {
            Some(TokenTree::Ident(name)) => path.push(name.to_string()),
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Brace => {
                tokens.pop_front();
                let (mut inner, mut found) = (VecDeque::from_iter(group.stream()), Vec::new());
                while !inner.is_empty() {
                    found.extend(tree(&mut inner, path.clone()));
                    inner.pop_front();
                }
                return found;
            }
            _ => break,
        }
        tokens.pop_front();
        if tokens.len() < 2 || !is(&tokens[0], ":") || !is(&tokens[1], ":") {
            break;
        }
        tokens.drain(..2);
    }
    let mut name = path.iter().rfind(|name| *name != "self").cloned();
    if tokens.len() > 1 && is(&tokens[0], "as") {
        name = tokens.drain(..2).next_back().map(|alias| alias.to_string());
    }
    Vec::from_iter(name.map(|name| (name, path)))
}
