//! Just enough of LLVM's assembly language to take a module apart into named items.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// A function, variable, type, attribute group or metadata node.
pub struct Item<'a> {
    pub text: &'a str,
    /// Where in `text` items are named, the item itself among them.
    pub mentions: Vec<Range<usize>>,
}

pub struct Module<'a> {
    /// The lines that give the data layout and the triple.
    pub target: Vec<&'a str>,
    /// By name, which includes the sigil: `@`, `%`, `#` or `!`.
    pub items: HashMap<&'a str, Item<'a>>,
}

impl<'a> Module<'a> {
    pub fn parse(mut rest: &'a str) -> Self {
        let mut module = Self { target: Vec::new(), items: HashMap::new() };
        while !rest.is_empty() {
            let end = if rest.starts_with("define") { rest.find("\n}\n").map(|at| at + 2) } else { rest.find('\n') };
            let (text, after) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
            rest = after;
            if text.starts_with("target") {
                module.target.push(text);
            } else if !text.starts_with(';') {
                let item = Item { text, mentions: mentions(text) };
                let is_function = text.starts_with("de");
                let name = item.names().find(|name| !is_function || name.starts_with('@'));
                module.items.extend(name.map(|name| (name, item)));
            }
        }
        let known: HashSet<_> = module.items.keys().copied().collect();
        for Item { text, mentions } in module.items.values_mut() {
            mentions.retain(|at| known.contains(&text[at.clone()]));
        }
        module
    }
}

impl<'a> Item<'a> {
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.mentions.iter().map(|at| &self.text[at.clone()])
    }

    pub fn is_declaration(&self) -> bool {
        self.text.starts_with("declare")
    }

    /// Whether this defines a function that other modules can call.
    pub fn is_export(&self) -> bool {
        self.text.starts_with("define") && !self.text.starts_with("define internal")
    }
}

/// Every word that may name an item. Types are never numbered, and attribute groups and metadata nodes always are.
fn mentions(text: &str) -> Vec<Range<usize>> {
    let bytes = text.as_bytes();
    let (mut found, mut quoted, mut at) = (Vec::new(), false, 0);
    while at + 1 < bytes.len() {
        let (start, numbered) = (at, bytes[at + 1].is_ascii_digit());
        at += 1;
        match (bytes[start], numbered) {
            (b'"', _) => quoted = !quoted,
            (b'@', _) | (b'%', false) | (b'#' | b'!', true) if !quoted => {
                while matches!(bytes[at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.') {
                    at += 1;
                }
                found.push(start..at);
            }
            _ => {}
        }
    }
    found
}
