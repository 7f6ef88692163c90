//! Answers a request from memory, from disk or by running the compiler.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use scoria_interface::{Failure, FileRead, Found, Input, Request, Response, decode, encode};

use crate::cache::MemoryCache;
use crate::process::{Process, standby};
use crate::{DiskCache, Key, background, installation};

/// The most source, headers, SPIR-V or bitcode that one build takes.
pub const MAX_INPUT_BYTES: usize = 128 << 20;
const MEMORY_CACHE_BYTES: usize = 8 << 20;

/// The installed compiler, with the user's cache.
pub(crate) static COMPILER: LazyLock<Compiler> = LazyLock::new(|| {
    let time_limit = Duration::from_secs(scoria_settings::get().build_seconds.into());
    let compiler = Compiler::new(installation::compiler_path(), DiskCache::of_user().cloned(), time_limit);
    Compiler { uses_standby: true, ..compiler }
});

/// Compiles with the installed compiler and the user's cache. Every failure is a response with a log.
pub fn compile(request: &Request) -> Response {
    COMPILER.compile(request)
}

/// A compiler with its caches.
pub struct Compiler {
    path: PathBuf,
    build: Key,
    time_limit: Duration,
    memory: MemoryCache,
    disk: Option<DiskCache>,
    uses_standby: bool,
}

impl Compiler {
    pub fn new(path: &Path, disk: Option<DiskCache>, time_limit: Duration) -> Self {
        let memory = MemoryCache::new(MEMORY_CACHE_BYTES);
        Self { path: path.into(), build: installation::build_with(path), time_limit, memory, disk, uses_standby: false }
    }

    pub fn compile(&self, request: &Request) -> Response {
        if input_bytes(&request.input) > MAX_INPUT_BYTES {
            return failure(
                Failure::Program,
                format!("the program is over the limit of {} MiB\n", MAX_INPUT_BYTES >> 20),
            );
        }
        let encoded = encode(request);
        let key = self.key(&encoded);
        if let Some(folder) = &scoria_settings::get().dump_dir {
            dump(request, &folder.join(&key.hex()[..12]));
        }
        self.recall(key).unwrap_or_else(|| self.run(key, &encoded))
    }

    pub(crate) fn key(&self, request: &[u8]) -> Key {
        Key::new(&[self.build.bytes(), request])
    }

    pub(crate) fn recall(&self, key: Key) -> Option<Response> {
        let current = |bytes: &[u8]| {
            let old = decode::<Response>(bytes).filter(|old| old.files.iter().all(is_unchanged))?;
            Some(Response { is_recalled: true, ..old })
        };
        if let Some(response) = self.memory.load(key).and_then(|bytes| current(&bytes)) {
            return Some(response);
        }
        let bytes = self.disk.as_ref()?.load(key)?;
        let response = current(&bytes)?;
        self.memory.store(key, Arc::new(bytes));
        Some(response)
    }

    fn start(&self) -> io::Result<Process> {
        if !self.uses_standby {
            return Process::start(&self.path);
        }
        let process = match standby::take() {
            Some(waiting) => waiting,
            None => Process::start(&self.path)?,
        };
        standby::expect_build();
        Ok(process)
    }

    pub(crate) fn run(&self, key: Key, request: &[u8]) -> Response {
        let mut process = match self.start() {
            Ok(process) => process,
            Err(error) => return failure(Failure::Compiler, format!("cannot run {}: {error}\n", self.path.display())),
        };
        let (response, bytes) = match process.exchange(request, self.time_limit) {
            Ok(bytes) => (decode::<Response>(&bytes), bytes),
            Err(error) if error.kind() == ErrorKind::TimedOut => {
                process.stop();
                let limit = self.time_limit;
                return failure(Failure::Compiler, format!("the compiler ran past {limit:?} (SCORIA_BUILD_SECONDS)\n"));
            }
            Err(_) => (None, Vec::new()),
        };
        let Some(response) = response else {
            return failure(Failure::Compiler, format!("the compiler crashed\n{}", process.stop()));
        };
        // After an upgrade under a running application, the result is not this build's.
        let keep = response.result.is_ok() && response.repeatable && installation::build_with(&self.path) == self.build;
        let bytes = Arc::new(bytes);
        if keep {
            self.memory.store(key, Arc::clone(&bytes));
        }
        let disk = if keep { self.disk.clone() } else { None };
        background::run(move || {
            process.stop();
            if let Some(disk) = disk {
                disk.store(key, &bytes);
            }
        });
        response
    }
}

fn failure(failure: Failure, message: String) -> Response {
    let log = format!("error: {message}");
    Response { log, files: Vec::new(), repeatable: false, is_recalled: false, result: Err(failure) }
}

fn input_bytes(input: &Input) -> usize {
    match input {
        Input::Source { text, headers } => text.len() + headers.iter().map(|header| header.text.len()).sum::<usize>(),
        Input::Spirv { module, .. } => module.len(),
        Input::Bitcode(modules) => modules.iter().map(|module| module.len()).sum(),
    }
}

/// Relative paths start at today's working directory, which therefore need not be part of the key.
fn is_unchanged(file: &FileRead) -> bool {
    let path = Path::new(&file.path);
    match file.found {
        Found::Nothing => !path.exists(),
        Found::Folder => path.is_dir(),
        Found::File(hash) => path.is_file() && fs::read(path).is_ok_and(|now| blake3::hash(&now) == hash),
    }
}

fn dump(request: &Request, stem: &Path) {
    let (extension, contents) = match &request.input {
        Input::Source { text, .. } => ("cl", text),
        Input::Spirv { module, .. } => ("spv", module),
        Input::Bitcode(_) => return,
    };
    let _ = stem.parent().map(fs::create_dir_all);
    let _ = fs::write(stem.with_extension(extension), contents);
    let _ = fs::write(stem.with_extension("options"), crate::options::spell(&request.options));
}
