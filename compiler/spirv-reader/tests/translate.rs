//! Translates modules made by clang and `spirv-as`, and has LLVM check the result. `conformance` runs such modules.

#[path = "../../toolchain.rs"]
mod toolchain;

use std::collections::HashSet;
use std::io::Write;
use std::process::Command;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use scoria_interface::SpecConstant;
use scoria_spirv_reader::{Error, Specialisable, inspect, translate};

const HEADER: &str = "OpCapability Kernel\nOpCapability Addresses\nOpMemoryModel Physical64 OpenCL\n";

static BUILT_INS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    run("clang -c --target=spirv64 -cl-std=CL3.0 -O1 -x cl -o -", include_str!("programs/built_ins.cl"))
});

/// What a tool writes, given a file with this text.
fn run(command: &str, text: &str) -> Vec<u8> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(text.as_bytes()).unwrap();
    let (tool, arguments) = command.split_once(' ').unwrap();
    let tool = if tool.starts_with("spirv-") { tool.into() } else { toolchain::tool(tool) };
    let output = Command::new(tool).args(arguments.split(' ')).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn assemble(text: &str) -> Vec<u8> {
    run("spirv-as --target-env spv1.4 -o -", &format!("{HEADER}{text}"))
}

/// The module as LLVM prints it, once verified.
fn verified(module: &[u8], constants: &[SpecConstant]) -> String {
    String::from_utf8(run("opt -S -passes=verify", &translate(module, constants).unwrap())).unwrap()
}

#[test]
fn the_library_defines_every_built_in_that_is_called() {
    let ir = verified(&BUILT_INS, &[]);
    let known: HashSet<_> = scoria_library::symbols().collect();
    let declared = ir.lines().filter_map(|line| line.strip_prefix("declare")?.split_once('@')?.1.split('(').next());
    let built_ins: Vec<_> = declared.filter(|name| name.starts_with("_Z")).collect();
    assert!(built_ins.len() > 50);
    assert_eq!(built_ins.iter().filter(|&name| !known.contains(name)).collect::<Vec<_>>(), [&""; 0]);
}

const SPECIALISED: &str = r#"
    OpDecorate %length SpecId 7
    OpDecorate %flag SpecId 9
    OpDecorate %table LinkageAttributes "a \"table\"" Export
    %bool = OpTypeBool
    %short = OpTypeInt 16 0
    %length = OpSpecConstant %short 3
    %flag = OpSpecConstantTrue %bool
    %two = OpConstant %short 2
    %minus_seven = OpConstant %short 65529
    %doubled = OpSpecConstantOp %short IMul %length %two
    %modulo = OpSpecConstantOp %short SMod %minus_seven %length
    %chosen = OpSpecConstantOp %short Select %flag %doubled %modulo
    %array = OpTypeArray %short %chosen
    %pointer = OpTypePointer CrossWorkgroup %array
    %table = OpVariable %pointer CrossWorkgroup"#;

#[test]
fn specialisation_reaches_array_lengths() {
    let module = assemble(SPECIALISED);
    assert_eq!(
        inspect(&module).unwrap().constants,
        [Specialisable { id: 7, size: 2 }, Specialisable { id: 9, size: 1 }]
    );
    let (length, flag) = (SpecConstant { id: 7, bits: 5 }, SpecConstant { id: 9, bits: 0 });
    for (constants, length) in [(vec![], 6), (vec![length], 10), (vec![length, flag], 3)] {
        let expected = format!(r#"@"a \22table\22" = dso_local addrspace(1) global [{length} x i16]"#);
        assert!(verified(&module, &constants).contains(&expected), "{expected}");
    }
}

#[test]
fn either_byte_order_reads_alike() {
    let swapped: Vec<u8> = BUILT_INS.chunks(4).flat_map(|word| word.iter().rev()).copied().collect();
    assert_eq!(translate(&swapped, &[]).unwrap(), translate(&BUILT_INS, &[]).unwrap());
}

#[test]
fn other_kinds_of_module_are_refused() {
    let shader = run("spirv-as -o -", "OpCapability Shader\nOpMemoryModel Logical GLSL450");
    assert!(matches!(inspect(&shader), Err(Error::Unsupported(why)) if why.contains("Logical")));
    assert!(matches!(inspect(b"kernel void k() { }\n"), Err(Error::Malformed(_))));
    assert!(matches!(inspect(&BUILT_INS[..22]), Err(Error::Malformed(_))));
}

#[test]
fn deep_and_vast_modules_are_refused() {
    let nested = |levels: usize, level: &dyn Fn(usize, usize) -> String| {
        let start = "%t0 = OpTypeInt 32 0\n%c0 = OpConstant %t0 2\n".to_owned();
        let text = (0..levels).fold(start, |text, inner| text + &level(inner + 1, inner));
        translate(&assemble(&text), &[]).unwrap_err().to_string()
    };
    assert!(nested(300, &|outer, inner| format!("%t{outer} = OpTypeArray %t{inner} %c0\n")).contains("nested"));
    let doubling = |n, m| format!("%t{n} = OpTypeArray %t{m} %c0\n%c{n} = OpConstantComposite %t{n} %c{m} %c{m}\n");
    assert!(nested(60, &doubling).contains("expands"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// Small numbers are the telling ones: they are other ids, opcodes and widths.
    #[test]
    fn damage_gives_text_or_an_error(
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..400u16, any::<u16>()]), 1..4),
    ) {
        let mut module = BUILT_INS.clone();
        for (word, low_half) in damage {
            let at = 4 * word.index(module.len() / 4);
            module[at..at + 2].copy_from_slice(&low_half.to_le_bytes());
        }
        match (inspect(&module), translate(&module, &[])) {
            (_, Ok(text)) => prop_assert!(text.starts_with("target datalayout")),
            (_, Err(error)) => prop_assert!(error.to_string().contains("SPIR-V: ")),
        }
    }
}
