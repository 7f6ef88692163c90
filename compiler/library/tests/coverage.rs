//! Every built-in that clang declares is defined, and the shards lack nothing that they call.

#[path = "../../toolchain.rs"]
mod toolchain;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use scoria_interface::Capabilities;
use scoria_library::{DECLARATIONS, RARE_DECLARATIONS, SHARD_COUNT, base_name, defines, shard, shard_of, symbols};

/// What `tool` prints when it is fed `input`, whether or not it then fails.
fn output_of(tool: &str, arguments: &[&str], input: &[u8]) -> (String, String) {
    let mut command = Command::new(toolchain::tool(tool));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
}

/// What a program with no `-cl-std` falls back to first.
const NAMED_SPACES: &str = "CL3.0 -DNAMED_SPACES";

fn clang(standard: &str, arguments: &str, source: &str) -> (String, String) {
    let capabilities = Capabilities::default();
    let has_feature = |name: &str| match standard {
        NAMED_SPACES => !name.contains("generic") && !name.contains("pipes"),
        _ => standard == "CL3.0",
    };
    let features = || capabilities.features().into_iter().filter(|(name, _)| has_feature(name));
    let offered = || capabilities.extensions().into_iter().chain(features()).map(|(name, _)| name);
    let enabled: String = offered().map(|name| format!(",+{name}")).collect();
    let defined: String = offered().map(|name| format!(" -D{name}=1")).collect();
    let headers = toolchain::clang_headers().display().to_string();
    let options = format!(
        "-cc1 -triple spir64 -x cl -cl-std={standard} -cl-ext=-all{enabled}{defined} -internal-isystem {headers} \
         -finclude-default-header -w -ferror-limit 0 -fno-caret-diagnostics {arguments}"
    );
    output_of("clang", &Vec::from_iter(options.split_whitespace()), source.as_bytes())
}

/// A line of source for each prototype in `opencl-c.h` and our declarations, which calls it.
fn callers(standard: &str) -> Vec<String> {
    let tree = clang(standard, "-ast-dump", &[DECLARATIONS, RARE_DECLARATIONS].concat()).0;
    let prototypes = tree.lines().filter(|line| line.contains("-FunctionDecl ")).filter_map(|line| {
        let (before, signature) = line.split_once(" '")?;
        let parameters = signature.split_once('(')?.1.split_once(')')?.0;
        Some((before.rsplit(' ').next()?, parameters))
    });
    let caller = |(index, (name, parameters)): (usize, (&str, &str))| {
        // The dump spells a reserve id as an int.
        let parameters = if name == "is_valid_reserve_id" { "reserve_id_t" } else { parameters };
        let types: Vec<_> = parameters.split(", ").filter(|&name| name != "void").collect();
        let arguments: Vec<_> = (0..types.len()).map(|number| format!("a{number}")).collect();
        let parameters: Vec<_> = types.iter().zip(&arguments).map(|(of, name)| format!("{of} {name}")).collect();
        format!("void caller{index}({}) {{ {name}({}); }}\n", parameters.join(", "), arguments.join(", "))
    };
    // The header has generic atomics even where there are no generic pointers. They then read as private.
    // It also has block writes to images that are read-only.
    let is_mistake = |name: &str, parameters: &str| {
        parameters.starts_with("volatile __private atomic_")
            || name.contains("block_write") && parameters.contains("__read_only")
    };
    prototypes
        .filter(|&(name, parameters)| name != "printf" && !is_mistake(name, parameters))
        .enumerate()
        .map(caller)
        .collect()
}

fn names_after<'a>(keyword: &'a str, assembly: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = assembly.lines().filter(move |line| line.starts_with(keyword));
    lines.filter_map(|line| Some(line.split_once('@')?.1.split_once('(')?.0))
}

/// Programs get clang's internal table of built-ins, whose mangled names can differ from those in `opencl-c.h`.
fn assert_all_defined(standard: &str) {
    let callers = callers(standard);
    let source =
        [DECLARATIONS, RARE_DECLARATIONS, "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n", &callers.concat()]
            .concat();
    let (assembly, errors) = clang(standard, "-fdeclare-opencl-builtins -disable-llvm-passes -emit-llvm -o -", &source);
    let errors: Vec<_> = errors.lines().filter(|line| line.contains("error")).collect();
    assert!(errors.is_empty(), "programs cannot call these:\n{}", errors.join("\n"));

    let defined: BTreeSet<_> = symbols().collect();
    let called: Vec<_> = names_after("declare", &assembly).filter(|name| name.starts_with("_Z")).collect();
    let missing: Vec<_> = called.iter().filter(|name| !defined.contains(*name)).collect();
    assert!(called.len() > 10_000, "only {} built-ins were found", called.len());
    assert!(missing.is_empty(), "not defined: {missing:?}");
}

#[test]
fn built_ins_of_opencl_c_1_2_are_defined() {
    assert_all_defined("CL1.2");
}

#[test]
fn built_ins_of_opencl_c_3_0_are_defined() {
    assert_all_defined("CL3.0");
}

#[test]
fn built_ins_without_generic_pointers_are_defined() {
    assert_all_defined(NAMED_SPACES);
}

#[test]
fn symbols_are_found_without_their_shards() {
    for symbol in symbols() {
        assert!(defines(symbol), "{symbol} is not found");
        assert!(!defines(&format!("{symbol}?")), "more than {symbol} is found");
    }
    assert!(!defines(""));
}

#[test]
fn shards_define_their_symbols_and_call_only_what_exists() {
    let intrinsics = ["op", "glsl", "group_op", "device", "item", "barrier", "fence", "atomic", "scratch", "space"];
    let intrinsics =
        [&intrinsics[..], &["known_zeros", "bits", "image", "all_arrive", "may_be_denormal", "clock"]].concat();
    let is_intrinsic = |name: &str| {
        let ours = base_name(name).strip_prefix("__scoria_");
        name.starts_with("llvm.") || ours.is_some_and(|name| intrinsics.iter().any(|start| name.starts_with(start)))
    };
    let all: BTreeSet<_> = symbols().collect();
    let mut found = 0;
    for index in 0..SHARD_COUNT {
        let assembly = output_of("llvm-dis", &[], shard(index)).0;
        for name in names_after("define linkonce_odr", &assembly) {
            assert!(all.contains(name) && shard_of(name) == index, "{name} is in the wrong shard");
            found += 1;
        }
        for name in names_after("declare", &assembly) {
            assert!(all.contains(name) || is_intrinsic(name), "{name} is called but not defined");
        }
    }
    assert_eq!(found, all.len());
}
