//! Runs each `PASS/NAME.ll` and `PASS/NAME.cl` of this folder through `scoria-cc --passes`, and compares what the pass
//! changed with the end of the file. With `BLESS=1`, it rewrites that end instead. `docs/compiler.md` has the format.

mod rules;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use libtest_mimic::{Arguments, Failed, Trial};
use regex_lite::Regex;
use similar::{Algorithm, TextDiff};

const UNCHANGED: &str = "Nothing changes.\n";

/// What says nothing about a pass, and what takes its place.
const NOISE: &[(&str, &str)] = &[
    (
        r"(?m)^(; ModuleID|; Function Attrs|source_filename|target |declare |attributes |!\d|!opencl|!llvm|!spirv).*$",
        "",
    ),
    (r"(?m)^(!scoria\S+) = .*$", "$1"),
    (r" +; preds = .*| +; No predecessors!| #\d+|,? !(kernel_arg\w+|dbg|srcloc) !\d+", ""),
    (r"(!scoria\S+|!llvm\.loop|!fpmath) !\d+", "$1"),
    (r"\b(noundef|dso_local|spir_func|tail|unnamed_addr|local_unnamed_addr) ", ""),
    // An intrinsic's name ends in its type, and an entry's parameters are only there in tests.
    (r#"@"?(scoria\.\w+|__scoria_\w+)\.([^"\n]*"|[\w.]+)\("#, "@$1("),
    (r"(@entry\.\w+)\(.*\) \{", "$1() {"),
    (r"\n\n+", "\n"),
];

fn main() {
    let mut trials = rules::trials();
    for pass in files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes")) {
        if pass.is_dir() {
            for path in files_in(&pass) {
                let name = format!("{}/{}", stem(&pass), stem(&path));
                trials.push(Trial::test(name, move || check(&path)));
            }
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.expect("an entry").path()).collect();
    paths.sort();
    paths
}

fn stem(path: &Path) -> &str {
    path.file_stem().and_then(|stem| stem.to_str()).expect("a plain name")
}

fn check(path: &Path) -> Result<(), Failed> {
    let text = fs::read_to_string(path)?;
    let comment = if path.extension().is_some_and(|extension| extension == "ll") { ";" } else { "//" };
    if !text.starts_with(comment) {
        return Err("a test starts with a comment that says what it shows".into());
    }
    let heading = format!("\n{comment} Expected:\n");
    let input = text.split(&heading).next().unwrap_or_default();
    let options = input.lines().find_map(|line| line.strip_prefix(comment)?.strip_prefix(" Run: "));
    let outcome = outcome(path, options.unwrap_or_default())?;
    check_name(stem(path), &outcome)?;

    let commented: String = outcome.lines().map(|line| format!("{comment} {line}\n")).collect();
    let renewed = format!("{input}{heading}{commented}");
    if renewed == text {
        Ok(())
    } else if env::var_os("BLESS").is_some_and(|value| value == "1") {
        Ok(fs::write(path, renewed)?)
    } else {
        let difference = TextDiff::from_lines(&text, &renewed).unified_diff().header("expected", "found").to_string();
        Err(format!("{}\n{difference}If that is right, run `make bless`.", path.display()).into())
    }
}

/// A test's name says what kind of outcome it has, so that renewing it cannot turn it into its opposite.
fn check_name(name: &str, outcome: &str) -> Result<(), Failed> {
    if name.starts_with("leaves_") != (outcome == UNCHANGED) {
        return Err(format!("exactly the tests named leaves_* must change nothing:\n{outcome}").into());
    }
    if name.starts_with("refuses_") != outcome.starts_with("scoria-cc: ") {
        return Err(format!("exactly the tests named refuses_* must end in an error:\n{outcome}").into());
    }
    Ok(())
}

/// The error, the SPIR-V, or the lines that the pass changed.
fn outcome(path: &Path, options: &str) -> Result<String, Failed> {
    let pass = stem(path.parent().expect("a folder"));
    let mut options = shlex::split(options).ok_or("the options have an open quote")?;
    // This joins any passes that the options name, as the last.
    options.extend(["--passes", pass, "--verify"].map(String::from));
    let before = listing(path, &[&options[..], &["--stop-short".into()]].concat())??;
    let after = match listing(path, &options)? {
        Ok(after) => after,
        Err(refusal) => return Ok(refusal),
    };
    if pass == "emit" {
        return Ok(after);
    }
    let [before, after] = [before, after].map(without_noise);
    if before == after {
        return Ok(UNCHANGED.into());
    }
    let difference = TextDiff::configure().algorithm(Algorithm::Patience).diff_lines(&before, &after);
    let mut parts = Vec::new();
    for hunk in difference.unified_diff().context_radius(1).iter_hunks() {
        parts.push(hunk.iter_changes().map(|change| format!("{} {change}", change.tag())).collect::<String>());
    }
    Ok(parts.join("  ...\n"))
}

/// What `scoria-cc` prints, or else its refusal. A crash or a warning fails the test.
fn listing(path: &Path, options: &[String]) -> Result<Result<String, String>, Failed> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria-cc"));
    // What is freed is then overwritten, so a pass that uses an erased instruction goes wrong at once.
    command.env("MALLOC_PERTURB_", "165");
    let output = command.arg(path).args(options).output()?;
    let errors = String::from_utf8(output.stderr)?;
    match output.status.code() {
        Some(0) if errors.is_empty() => Ok(Ok(String::from_utf8(output.stdout)?)),
        Some(1) if errors.starts_with("scoria-cc: ") && !errors.contains("internal error") => Ok(Err(errors)),
        _ => Err(format!("{}: {errors}", output.status).into()),
    }
}

fn without_noise(mut listing: String) -> String {
    static PATTERNS: LazyLock<Vec<Regex>> =
        LazyLock::new(|| NOISE.iter().map(|(pattern, _)| Regex::new(pattern).expect("a pattern")).collect());
    for (pattern, (_, replacement)) in PATTERNS.iter().zip(NOISE) {
        listing = pattern.replace_all(&listing, *replacement).into_owned();
    }
    listing.trim_start().to_owned()
}
