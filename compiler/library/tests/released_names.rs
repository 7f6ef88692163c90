//! A stored binary calls built-ins by name, so every one that a release defined for programs stays defined.
//!
//! `released_names.txt` lists them in paragraphs. Each name before the colon goes with each mangled list of parameters
//! after it, and `#` stands for every vector length. A paragraph without a colon has names that are not mangled.

use std::collections::BTreeSet;

fn released() -> BTreeSet<String> {
    let mut symbols = BTreeSet::new();
    for paragraph in include_str!("released_names.txt").split("\n\n") {
        for length in ["2", "3", "4", "8", "16"] {
            let paragraph = paragraph.replace('#', length);
            let Some((names, overloads)) = paragraph.split_once(':') else {
                symbols.extend(paragraph.split_whitespace().map(str::to_owned));
                continue;
            };
            for name in names.split_whitespace() {
                symbols
                    .extend(overloads.split_whitespace().map(|overload| format!("_Z{}{name}{overload}", name.len())));
            }
        }
    }
    symbols
}

#[test]
fn every_released_built_in_is_still_defined() {
    let (released, defined) = (released(), BTreeSet::from_iter(scoria_library::symbols()));
    let missing: Vec<_> = released.iter().filter(|symbol| !defined.contains(symbol.as_str())).collect();
    assert!(released.len() >= 14_353, "only {} names were read", released.len());
    assert!(missing.is_empty(), "stored binaries may call these: {missing:?}");
}
