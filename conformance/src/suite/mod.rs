//! Our own tests. A name is a path of groups, such as `api/buffer/fill`.

mod api;
pub mod builtins;
pub mod compile;
mod fusion;
mod inner;
mod jobs;
pub mod kernel;
mod litmus;
pub mod model;
mod private;
pub mod runner;
pub mod sharing;
mod spirv;
pub mod stored;
mod tiles;
mod variants;

use crate::{Result, Session, generate, soak};

/// Every test.
pub fn all() -> Suite {
    let mut suite = Suite::default();
    api::register(&mut suite);
    kernel::register(&mut suite);
    generate::register(&mut suite);
    private::register(&mut suite);
    jobs::register(&mut suite);
    litmus::register(&mut suite);
    model::register(&mut suite);
    suite.add("soak/short", |s| soak::run(s, soak::Load { commands: 20_000, rounds: 100, threads: 4 }));
    builtins::register(&mut suite);
    sharing::register(&mut suite);
    spirv::register(&mut suite);
    stored::register(&mut suite);
    tiles::register(&mut suite);
    variants::register(&mut suite);
    fusion::register(&mut suite);
    suite
}

pub struct Test {
    pub name: String,
    pub run: Box<dyn Fn(&Session) -> Result>,
}

#[derive(Default)]
pub struct Suite {
    pub tests: Vec<Test>,
}

impl Suite {
    pub fn add(&mut self, name: impl Into<String>, run: impl Fn(&Session) -> Result + 'static) {
        self.tests.push(Test { name: name.into(), run: Box::new(run) });
    }
}

/// Adds functions to a group of the suite, each under its own name.
#[macro_export]
macro_rules! add_tests {
    ($suite:expr, $group:literal, [$($test:ident),* $(,)?]) => {
        $($suite.add(concat!($group, "/", stringify!($test)), $test);)*
    };
}
