//! Compiles a program's kernels one at a time, from the bitcode of its outline.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use scoria_interface::{Bitcode, Capabilities, Goal, Input, Options, Request, Response, encode};
use scoria_locks::{Mutex, OnceCell, rank};

use crate::Key;
use crate::compile::COMPILER;

type Run = Arc<OnceCell<rank::Compiling, Response>>;

/// Programs that are built from one source, or from each other's binaries, want the same kernels at the same time.
static RUNNING: LazyLock<Mutex<rank::RunningBuilds, HashMap<Key, Run>>> = LazyLock::new(Mutex::default);

/// All that the code of a program's kernels depends on. The bitcode holds what the options meant.
pub struct KernelSource {
    pub bitcode: Arc<Bitcode>,
    pub capabilities: Capabilities,
    /// So that no kernel has to hash the whole program again.
    digest: Key,
}

impl KernelSource {
    pub fn new(bitcode: Arc<Bitcode>, capabilities: Capabilities) -> Self {
        Self { digest: Key::new(&[&bitcode, &encode(&capabilities)]), bitcode, capabilities }
    }

    /// A key for something that is known of one kernel.
    pub fn key(&self, subject: &str, kernel: &str) -> Key {
        Key::new(&[self.digest.bytes(), subject.as_bytes(), kernel.as_bytes()])
    }

    /// The response, if a cache has it.
    pub fn recall(&self, goal: &Goal) -> Option<Response> {
        COMPILER.recall(self.key_of(goal))
    }

    pub fn compile(&self, goal: &Goal) -> Response {
        let key = self.key_of(goal);
        let run = RUNNING.lock().entry(key).or_default().clone();
        let answer = || COMPILER.recall(key).unwrap_or_else(|| COMPILER.run(key, &encode(&self.request(goal))));
        let response = run.get_or_init(answer).clone();
        RUNNING.lock().remove(&key);
        response
    }

    fn key_of(&self, goal: &Goal) -> Key {
        COMPILER.key(&[self.digest.bytes(), &encode(goal)[..]].concat())
    }

    fn request(&self, goal: &Goal) -> Request {
        Request {
            input: Input::Bitcode(vec![Bitcode::clone(&self.bitcode)]),
            goal: goal.clone(),
            options: Options::default(),
            capabilities: self.capabilities.clone(),
        }
    }
}
