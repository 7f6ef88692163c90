//! Compiles every kernel test offline, with `--verify` to check the IR after each pass and then the SPIR-V.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use spirv_tools::assembler::{self, Assembler, DisassembleOptions};
use spirv_tools::binary::Binary;

fn compile(source: &Path, arguments: &[&str], folder: &Path) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria-cc"));
    command.arg(source).args(arguments).arg("--verify").arg("-o").arg(folder.join("out.spv"));
    // What is freed is then overwritten, so a pass that uses an erased instruction goes wrong at once.
    command.env("MALLOC_PERTURB_", "165");
    command.output().expect("scoria-cc starts")
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).expect("a folder").map(|entry| entry.expect("an entry").path())
}

/// Gives each module.
fn compile_and_validate(source: &Path, arguments: &[&str]) -> Vec<Binary> {
    let folder = tempfile::tempdir().unwrap();
    let built = compile(source, arguments, folder.path());
    let log = String::from_utf8_lossy(&built.stderr);
    assert!(built.status.success() && !log.contains("was not validated"), "{source:?} {arguments:?}: {log}");
    let read = |module| Binary::try_from(fs::read(module).unwrap()).expect("whole words");
    let modules: Vec<_> = entries(folder.path()).map(read).collect();
    assert!(!modules.is_empty(), "{source:?} has no kernel");
    modules
}

/// The disassembly of a source's only kernel.
fn disassemble(source: &str, arguments: &[&str]) -> String {
    let module = with_source(source, |path| compile_and_validate(path, arguments)).remove(0);
    let options = DisassembleOptions { comment: false, ..DisassembleOptions::default() };
    assembler::create(None).disassemble(module, options).expect("spirv-dis runs").expect("some text")
}

fn check_kernel_tests(arguments: &[&str], wanted: impl Fn(&str) -> bool) {
    let groups = entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../conformance/kernels"));
    let mut checked = 0;
    for path in groups.filter(|group| !group.ends_with("refused")).flat_map(|group| entries(&group)) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        if path.extension().is_some_and(|extension| extension == "cl") && wanted(&text) {
            let options = text.lines().find_map(|line| line.strip_prefix("//! options ")).unwrap_or_default();
            compile_and_validate(&path, &[&["--options", options], arguments].concat());
            checked += 1;
        }
    }
    assert!(checked > 10);
}

fn with_source<T>(text: &str, check: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a kernel.cl");
    fs::write(&path, text).unwrap();
    check(&path)
}

#[test]
fn general_code_is_valid() {
    check_kernel_tests(&[], |_| true);
}

#[test]
fn code_without_quirks_is_valid() {
    check_kernel_tests(&["--driver", "other-gpu"], |_| true);
}

#[test]
fn a_workaround_applies_only_to_a_driver_with_the_fault() {
    let workarounds = [
        ("nvidia", "uint", "p[0] = as_uint(as_uchar4(p[1]).ywxz)", "OpBitFieldInsert"),
        ("lavapipe-25", "float", "p[0] = p[1] + 0.0f", "OpFOrdEqual"),
        ("lavapipe-25", "float", "p[0] = 0.0f - p[1]", "OpFOrdEqual"),
        ("lavapipe-25", "float", "p[0] = as_int(p[1])", "BuiltIn WorkgroupId"),
        ("lavapipe-25", "double", "p[0] = trunc(p[1])", "Floor"),
        ("lavapipe-26", "int", "if (p[0]) p[1] = p[2]", "BuiltIn LocalInvocationIndex"),
    ];
    for (driver, ty, statement, sign) in workarounds {
        let source = format!("kernel void k(global {ty} *p) {{ {statement}; }}");
        assert!(disassemble(&source, &["--driver", driver]).contains(sign), "{statement}");
        assert!(!disassemble(&source, &["--driver", "other-gpu"]).contains(sign), "{statement}");
    }
}

#[test]
fn local_memory_as_words_is_valid() {
    check_kernel_tests(&["--no-explicit-layout"], |text| text.contains("local "));
}

#[test]
fn variants_are_valid() {
    check_kernel_tests(&["--kernel", "k", "--variant", "64"], |text| text.contains("void k("));
}

#[test]
fn plain_kernels_get_128_bit_accesses() {
    let bodies = [
        "int i = get_global_id(0); if (i < n - 1) y[i] = x[i] * 3;",
        "for (uint i = get_global_id(0); i < n - 1; i += get_global_size(0)) y[i] += x[i];",
        "size_t i = get_global_id(1) * n + get_global_id(0); y[i] = x[i + n] - x[i];",
        "int i = get_group_id(0) * get_local_size(0) + get_local_id(0); y[i] = x[i] + i / n;",
    ];
    for (body, ty) in bodies.into_iter().flat_map(|body| ["uchar", "float"].map(|ty| (body, ty))) {
        let source = format!("kernel void k(global {ty} *y, global const {ty} *x, int n) {{ {body} }}");
        let module = disassemble(&source, &["--kernel", "k", "--variant", "128"]);
        for access in ["OpLoad %v4uint", "OpStore"] {
            assert!(
                module.lines().any(|line| line.contains(access) && line.ends_with("Aligned 16")),
                "{source}\n{module}"
            );
        }
    }
}

#[test]
fn refusals_name_their_cause() {
    // A function whose images are chosen at run time cannot be shared.
    let doubling: String = (1..40)
        .map(|n| format!("int f{n}(IMAGES, int x) {{ return f{0}(x ? a : b, b, x) + f{0}(a, b, x + 1); }}\n", n - 1))
        .collect();
    let cases = [
        (
            "int f(int x) { return x ? 100 / f(x - 1) : 1; } kernel void k(global int *p) { *p = f(*p); }".into(),
            "'f' is recursive",
        ),
        (String::new(), "has no kernel"),
        ("int f(int); kernel void k(global int *p) { *p = f(*p); }".into(), "undefined function 'f'"),
        ("extern constant int t; kernel void k(global int *p) { *p = t; }".into(), "undefined variable 't'"),
        ("kernel void k(global int *p) { int a[1 << 26]; a[p[0]] = 1; *p = a[p[1]]; }".into(), "MiB of private memory"),
        (
            format!(
                "#define IMAGES image2d_t a, image2d_t b
                int f0(IMAGES, int x) {{ return get_image_width(a); }}
                {doubling} kernel void k(IMAGES, global int *p) {{ *p = f39(a, b, *p); }}"
            ),
            "when inlined",
        ),
        (
            format!("kernel void k(global int *p) {{ *p = {}1{}; }}", "(".repeat(5000), ")".repeat(5000)),
            "nesting level",
        ),
    ];
    for (source, cause) in cases {
        let built = with_source(&source, |path| compile(path, &[], path.parent().unwrap()));
        let log = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.code() == Some(1) && log.contains(cause), "expected '{cause}' in: {log}");
    }
}

#[test]
fn lop3_takes_few_operations() {
    let statement = |table| {
        let operands = r#": "=r"(p[3]) : "r"(p[0]), "r"(p[1]), "r"(p[2])"#;
        format!(r#"kernel void k{table}(global uint *p) {{ asm("lop3.b32 %0, %1, %2, %3, {table};" {operands}); }}"#)
    };
    // Three-way exclusive or, selection, majority, and the tables that are true in one row or in all but one.
    for (table, most) in [(0x96, 2), (0xca, 3), (0xe8, 4), (0x01, 3), (0x7f, 3), (0x81, 4), (0x16, 4)] {
        let module = disassemble(&statement(table), &[]);
        let count = module.matches("OpBitwise").count() + module.matches("OpNot").count();
        assert!((1..=most).contains(&count), "{table:#x}: {module}");
    }
}

/// No software device has sub-groups of 32 to run these on.
#[test]
fn warp_instructions_are_valid() {
    let source = r#"kernel void k(global uint *p) {
        asm volatile("{ .reg .pred p, q; .reg .b32 m; activemask.b32 m; shfl.sync.up.b32 %0|p, %0, 1, 0, m;"
                     "@p vote.sync.uni.pred q, !p, m; bar.warp.sync m; @q mov.u32 %0, %%lanemask_lt; }" : "+r"(*p));
    }"#;
    let module = disassemble(source, &[]);
    for instruction in ["OpGroupNonUniformBallot", "OpGroupNonUniformShuffle", "OpControlBarrier"] {
        assert!(module.contains(instruction), "no {instruction} in {module}");
    }
}

#[test]
fn verifying_finds_invalid_spirv() {
    // OpFAdd, on integers.
    let ir = "declare i32 @__scoria_op(i32, i32, i32)
        define spir_kernel void @k(ptr addrspace(1) %p) {
          %sum = call i32 @__scoria_op(i32 129, i32 1, i32 2)
          store i32 %sum, ptr addrspace(1) %p
          ret void
        }";
    let file = tempfile::NamedTempFile::with_suffix(".ll").unwrap();
    fs::write(&file, ir).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_scoria-cc"));
    let built =
        command.arg(file.path()).args(["--verify", "--passes", "place_parameters,structure,emit"]).output().unwrap();
    let log = String::from_utf8_lossy(&built.stderr);
    assert!(!built.status.success() && log.contains("invalid SPIR-V") && log.contains("FAdd"), "{log}");
}
