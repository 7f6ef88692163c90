//! All modules as one library: which definition a symbol means, and the text of each shard.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::assembly::{Item, Module};
use crate::sharding::{base_name, shard_of};
use crate::tools::Result;

/// A module's number, and the name of one of its items.
type Key<'a> = (usize, &'a str);

pub struct Library<'a> {
    modules: Vec<Module<'a>>,
    /// The module that defines each function.
    exports: BTreeMap<&'a str, usize>,
    shards: HashMap<usize, Vec<Key<'a>>>,
    /// The functions that reach a barrier or a group operation.
    convergent: HashSet<Key<'a>>,
}

impl<'a> Library<'a> {
    /// Of `libclc`, only what `modules` call is taken.
    pub fn new(mut modules: Vec<Module<'a>>, libclc: Module<'a>) -> Result<Self> {
        let mut exports = BTreeMap::new();
        for (index, module) in modules.iter().enumerate() {
            for (&name, _) in module.items.iter().filter(|(_, item)| item.is_export()) {
                if exports.insert(name, index).is_some() {
                    return Err(format!("{name} is defined twice").into());
                }
            }
        }
        let mut wanted: Vec<_> = modules.iter().flat_map(|module| module.items.keys().copied()).collect();
        while let Some(name) = wanted.pop() {
            if let Some(item) = libclc.items.get(name).filter(|item| item.is_export() && !exports.contains_key(name)) {
                exports.insert(name, modules.len());
                wanted.extend(item.names());
            }
        }
        modules.push(libclc);

        let mut shards: HashMap<_, Vec<_>> = HashMap::new();
        for (&name, &module) in &exports {
            shards.entry(shard_of(&name[1..])).or_default().push((module, name));
        }
        let mut library = Self { modules, exports, shards, convergent: HashSet::new() };
        library.find_convergent();
        Ok(library)
    }

    pub fn symbols(&self) -> Vec<&'a str> {
        self.exports.keys().map(|name| &name[1..]).collect()
    }

    fn item(&self, (module, name): Key<'a>) -> &Item<'a> {
        &self.modules[module].items[name]
    }

    fn is_shared(&self, key: Key<'a>) -> bool {
        let item = self.item(key);
        item.is_declaration() || item.is_export()
    }

    /// The definition of an item, or the item itself where the library has none.
    fn resolve(&self, key: Key<'a>) -> Key<'a> {
        self.exports.get(key.1).filter(|_| self.is_shared(key)).map_or(key, |&module| (module, key.1))
    }

    /// clang takes every OpenCL function for convergent, which would keep the optimiser from moving any of them.
    fn find_convergent(&mut self) {
        let mut callers: HashMap<_, Vec<_>> = HashMap::new();
        for (index, module) in self.modules.iter().enumerate() {
            for (&name, item) in &module.items {
                for callee in item.names().filter(|callee| callee.starts_with('@')) {
                    callers.entry(self.resolve((index, callee))).or_default().push((index, name));
                }
            }
        }
        let is_root =
            |name| ["__scoria_barrier", "__scoria_group_op"].iter().any(|root| base_name(name).starts_with(root));
        let mut pending: Vec<_> = callers.keys().copied().filter(|(_, name)| is_root(&name[1..])).collect();
        while let Some(key) = pending.pop() {
            if self.convergent.insert(key) {
                pending.extend(callers.get(&key).into_iter().flatten());
            }
        }
    }

    /// A module with the shard's functions, a copy of each private item they use, and declarations of the rest.
    pub fn shard(&self, index: usize) -> String {
        let mut pending = self.shards.get(&index).cloned().unwrap_or_default();
        let mut names: HashMap<Key, String> = pending.iter().map(|&key| (key, key.1.to_owned())).collect();
        let mut declared = HashSet::new();
        let mut shard = self.modules[0].target.concat();
        while let Some(key) = pending.pop() {
            let item = self.item(key);
            let foreign = item.is_declaration() || item.is_export() && shard_of(&key.1[1..]) != index;
            if foreign && !declared.insert(key.1) {
                continue;
            }
            let end = item.text.find(" {\n").filter(|_| foreign).unwrap_or(item.text.len() - 1);
            let (mut text, mut copied) = (String::new(), 0);
            for at in item.mentions.iter().take_while(|at| at.end <= end) {
                let (used, count) = (self.resolve((key.0, &item.text[at.clone()])), names.len());
                text += &item.text[copied..at.start];
                text += names.entry(used).or_insert_with(|| {
                    pending.push(used);
                    self.name_in_shard(used, count)
                });
                copied = at.end;
            }
            text += &item.text[copied..end];
            shard += &self.with_attributes(key, text, foreign);
            shard.push('\n');
        }
        shard
    }

    fn name_in_shard(&self, key: Key<'a>, unique: usize) -> String {
        match key.1.split_at(1) {
            _ if self.is_shared(key) => key.1.to_owned(),
            (sigil @ ("#" | "!"), _) => format!("{sigil}{unique}"),
            (sigil, name) => format!("{sigil}library.{name}.{unique}"),
        }
    }

    fn with_attributes(&self, key: Key<'a>, mut text: String, foreign: bool) -> String {
        if key.1.starts_with('#') {
            return text.replace(" convergent", " nounwind");
        }
        if self.convergent.contains(&key) {
            text = text.replacen(" #", " convergent #", 1);
        }
        if self.item(key).is_export() {
            text.replace_range(.."define".len(), if foreign { "declare" } else { "define linkonce_odr" });
        }
        text
    }
}
