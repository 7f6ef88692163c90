//! The caches and the compiler's process, against a compiler that does what each test tells it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs, thread};

use scoria_client::{Compiler, DiskCache, MAX_INPUT_BYTES};
use scoria_interface::{Failure, FileRead, Found, Goal, Input, Output, Request, Response, encode};

const ANSWER: &str = "cat >/dev/null; cat response";
const PATIENT: Duration = Duration::from_secs(60);

struct Fake(tempfile::TempDir);

impl Fake {
    fn new(commands: &str) -> Self {
        let fake = Self(tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fake-compiler"), fake.path("cc"))
            .unwrap();
        fs::write(fake.path("commands"), commands).unwrap();
        fake.answer_with(Vec::new(), true);
        fake
    }

    fn answer_with(&self, files: Vec<FileRead>, repeatable: bool) {
        let result = Ok(Output { bitcode: vec![7; 300_000].into(), executable: None });
        let response = Response { log: "fine".into(), files, repeatable, is_recalled: false, result };
        fs::write(self.path("response"), encode(&response)).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn compiler(&self) -> Compiler {
        Compiler::new(&self.path("cc"), None, PATIENT)
    }

    /// The process id of each run so far.
    fn runs(&self) -> Vec<String> {
        fs::read_to_string(self.path("runs")).unwrap_or_default().lines().map(Into::into).collect()
    }
}

fn request(source_bytes: usize) -> Request {
    let input = Input::Source { text: vec![0; source_bytes], headers: Vec::new() };
    Request { input, goal: Goal::Object, options: Default::default(), capabilities: Default::default() }
}

fn assert_fails(response: Response, failure: Failure, phrase: &str) {
    assert_eq!(response.result.err(), Some(failure));
    assert!(response.log.contains(phrase), "{}", response.log);
}

fn eventually(condition: impl Fn() -> bool) {
    let mut pauses = (0..6000).map(|_| thread::sleep(Duration::from_millis(10)));
    assert!(pauses.any(|()| condition()));
}

fn has_ended(pid: &str) -> bool {
    fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |status| status.contains(") Z"))
}

/// Runs one test again in a process of its own, where [`inner_compiler`] gives the fake's path.
fn inner_process(test: &str, fake: &Fake) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).env("FAKE_COMPILER", fake.path("cc")).stdout(std::process::Stdio::null());
    command
}

fn inner_compiler() -> Option<Compiler> {
    env::var_os("FAKE_COMPILER").map(|path| Compiler::new(Path::new(&path), None, PATIENT))
}

#[test]
fn the_same_request_is_compiled_once() {
    let fake = Fake::new(ANSWER);
    let compiler = fake.compiler();
    let mut other_options = request(1);
    other_options.options.front_end.push("-w".into());
    for request in [request(1), request(1), other_options, request(2), request(1)] {
        assert_eq!(compiler.compile(&request).log, "fine");
    }
    assert_eq!(fake.runs().len(), 3);
}

#[test]
fn another_process_finds_the_result_on_disk() {
    let fake = Fake::new(ANSWER);
    let disk = DiskCache::new(&fake.path("cache"), 64 << 20);
    let compile = || Compiler::new(&fake.path("cc"), Some(disk.clone()), PATIENT).compile(&request(1));
    compile();
    eventually(|| disk.usage().bytes > 300_000);
    eventually(|| {
        let before = fake.runs().len();
        compile().result.unwrap().bitcode.len() == 300_000 && fake.runs().len() == before
    });
}

#[test]
fn a_changed_or_newly_hidden_header_is_compiled_again() {
    let fake = Fake::new(ANSWER);
    let compiler = fake.compiler();
    let absent = FileRead { path: fake.path("first.h").into(), found: Found::Nothing };
    let read = FileRead { path: fake.path("second.h").into(), found: Found::File(blake3::hash(b"one").into()) };
    fake.answer_with(vec![absent, read], true);
    let steps = [
        ("second.h", "one", 1),
        ("other.h", "", 1),
        ("second.h", "two", 2),
        ("second.h", "one", 2),
        ("first.h", "", 3),
    ];
    for (name, contents, runs) in steps {
        fs::write(fake.path(name), contents).unwrap();
        compiler.compile(&request(1));
        assert_eq!(fake.runs().len(), runs, "after writing {contents:?} to {name}");
    }
}

#[test]
fn a_result_that_depends_on_the_date_is_not_kept() {
    let fake = Fake::new(ANSWER);
    let compiler = fake.compiler();
    fake.answer_with(Vec::new(), false);
    compiler.compile(&request(1));
    compiler.compile(&request(1));
    assert_eq!(fake.runs().len(), 2);
}

#[test]
fn a_crash_fails_that_build_alone() {
    for crash in ["echo oh no >&2; kill -KILL $$", "echo oh no >&2; cat >/dev/null; head -c 999 response"] {
        let fake = Fake::new(crash);
        let compiler = fake.compiler();
        let response = compiler.compile(&request(1));
        assert!(response.log.contains("oh no"));
        assert_fails(response, Failure::Compiler, "the compiler crashed");
        fs::write(fake.path("commands"), ANSWER).unwrap();
        assert!(compiler.compile(&request(1)).result.is_ok());
    }
}

#[test]
fn a_compiler_that_runs_away_is_ended() {
    for source_bytes in [1, 8 << 20] {
        let fake = Fake::new("exec sleep 600");
        let compiler = Compiler::new(&fake.path("cc"), None, Duration::from_millis(200));
        assert_fails(compiler.compile(&request(source_bytes)), Failure::Compiler, "SCORIA_BUILD_SECONDS");
        assert!(fake.runs().iter().all(|pid| has_ended(pid)));
    }
}

#[test]
fn a_missing_compiler_and_an_oversized_program_are_named() {
    let compiler = Compiler::new(Path::new("/missing/scoria-cc"), None, PATIENT);
    assert_fails(compiler.compile(&request(1)), Failure::Compiler, "cannot run /missing/scoria-cc");
    assert_fails(compiler.compile(&request(MAX_INPUT_BYTES + 1)), Failure::Program, "limit of 128 MiB");
}

#[test]
fn many_threads_build_at_once() {
    let fake = Fake::new(ANSWER);
    let compiler = &fake.compiler();
    thread::scope(|scope| {
        for thread in 0..8 {
            scope.spawn(move || {
                (0..4).for_each(|turn| assert_eq!(compiler.compile(&request(thread * 4 + turn)).log, "fine"))
            });
        }
    });
    assert_eq!(fake.runs().len(), 32);
    eventually(|| fake.runs().iter().all(|pid| !Path::new("/proc").join(pid).exists()));
}

#[test]
fn builds_survive_the_applications_signals_and_closed_streams() {
    let Some(compiler) = inner_compiler() else {
        let fake = Fake::new(&format!("[ $(wc -l <runs) = 1 ] && exit; {ANSWER}"));
        let status = inner_process("builds_survive_the_applications_signals_and_closed_streams", &fake).status();
        return assert_eq!(status.unwrap().code(), Some(42));
    };
    // SAFETY: this process runs one test, which exits before anything uses the streams.
    unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_IGN);
        libc::signal(libc::SIGPIPE, libc::SIG_DFL);
        (0..3).for_each(|stream| _ = libc::close(stream));
    }
    assert_fails(compiler.compile(&request(8 << 20)), Failure::Compiler, "the compiler crashed");
    assert_eq!(compiler.compile(&request(8 << 20)).log, "fine");
    std::process::exit(42);
}

#[test]
fn the_compiler_dies_with_the_application() {
    if let Some(compiler) = inner_compiler() {
        compiler.compile(&request(1));
        return;
    }
    let fake = Fake::new("cat >/dev/null; touch started; exec sleep 600");
    let mut application = inner_process("the_compiler_dies_with_the_application", &fake).spawn().unwrap();
    eventually(|| fake.path("started").exists());
    application.kill().unwrap();
    application.wait().unwrap();
    eventually(|| has_ended(&fake.runs()[0]));
}
