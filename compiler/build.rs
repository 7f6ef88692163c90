//! Builds the C++ shim, links clang and LLVM statically, and lists the headers to embed.

mod toolchain;

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toolchain::{llvm_config, required};

const CLANG_LIBRARIES: &str = "CodeGen Frontend Driver Options Parse Serialization Sema Analysis \
    AnalysisLifetimeSafety ASTMatchers APINotes Edit AST Lex Basic Support";
const LLVM_COMPONENTS: &str =
    "passes option lto coverage frontendopenmp frontendhlsl frontenddriver windowsdriver extensions irreader";

fn main() {
    println!("cargo::rerun-if-changed=shim");
    println!("cargo::rerun-if-changed=include");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    toolchain::forget_other_toolchains(&out);
    link();
    build_shim(&out);
    embed_headers(&out);
}

/// One of LLVM's folders, for the machine that the compiler will run on. For a cross build, `LLVM_SYSROOT` names a
/// tree that has that machine's files in the places where this machine has its own.
fn target_folder(option: &str) -> PathBuf {
    (env::var("LLVM_SYSROOT").unwrap_or_default() + &llvm_config(option)).into()
}

fn shim_sources() -> impl Iterator<Item = PathBuf> {
    files_under(Path::new("shim")).into_iter().filter(|path| path.extension().is_some_and(|it| it == "cpp"))
}

/// Each file takes many seconds, so only those that changed are compiled.
fn build_shim(out: &Path) {
    let mut build = cc::Build::new();
    build
        .cpp(true)
        .cpp_link_stdlib(None)
        .compiler(toolchain::tool("clang++"))
        .opt_level(1)
        .debug(false)
        .warnings(false);
    let headers = target_folder("--includedir");
    required(headers.join("clang/Frontend/CompilerInstance.h"), "clang's development files");
    let flags = llvm_config("--cxxflags");
    build
        .include(headers)
        .flags(flags.split_whitespace().filter(|flag| !flag.starts_with("-I")))
        .define("NDEBUG", None);
    let modified = |path: &Path| fs::metadata(path).and_then(|data| data.modified()).ok();
    let mut running = Vec::new();
    for source in shim_sources() {
        let object = out.join(source.file_name().expect("a file")).with_extension("o");
        if modified(&object) < modified(&source) {
            let mut command = build.get_compiler().to_command();
            running.push(command.arg("-c").arg(&source).arg("-o").arg(&object).spawn().expect("clang++ starts"));
        }
        build.object(object);
    }
    for mut compiler in running {
        assert!(compiler.wait().is_ok_and(|status| status.success()), "the shim does not compile");
    }
    build.compile("shim");
}

fn link() {
    let argument = |text: &str| println!("cargo::rustc-link-arg={text}");
    let libraries = target_folder("--libdir");
    argument(&format!("-L{}", libraries.display()));
    argument("-Wl,-Bstatic,--start-group");
    let add = |name: &str, part: &str| {
        required(libraries.join(format!("lib{name}.a")), &format!("the static libraries of {part}"));
        argument(&format!("-l{name}"));
    };
    for option in llvm_config(&format!("--link-static --libs {LLVM_COMPONENTS}")).split_whitespace() {
        add(option.trim_start_matches("-l"), if option.contains("Polly") { "Polly" } else { "LLVM" });
    }
    CLANG_LIBRARIES.split_whitespace().for_each(|name| add(&format!("clang{name}"), "clang"));
    // The compiler reaches none of the other libraries that LLVM can be built with.
    let wanted = llvm_config("--link-static --system-libs");
    let is_wanted = |name: &&str| {
        wanted.split([' ', '.', '/']).any(|word| [format!("-l{name}"), format!("lib{name}")].contains(&word.into()))
    };
    for name in ["z", "zstd"].into_iter().filter(is_wanted).chain(["stdc++"]) {
        let file = format!("lib{name}.a");
        if !libraries.join(&file).exists() && !toolchain::ask_clang(&format!("-print-file-name={file}")).is_absolute() {
            toolchain::missing(&format!("{file} is missing: install the static form of lib{name}"));
        }
        argument(&format!("-l{name}"));
    }
    ["-Wl,--end-group,-Bdynamic", "-lm", "-lc"].into_iter().for_each(argument);
    let shim: String = shim_sources().map(|path| fs::read_to_string(path).expect("a source of the shim")).collect();
    for symbol in shim.lines().filter_map(|line| line.strip_prefix("WRAP(\"")?.split('"').next()) {
        argument(&format!("-Wl,--wrap={symbol}"));
    }
    // Relocating LLVM's tables would take longer than compiling a small kernel.
    argument("-no-pie");
}

fn embed_headers(out: &Path) {
    let root = fs::canonicalize("include").expect("the include folder exists");
    let mut table = String::from("&[");
    let mut add = |name: &Path, path: &Path| write!(table, "({name:?}, include_bytes!({path:?})),").expect("a string");
    add(Path::new("opencl-c-base.h"), &toolchain::clang_headers().join("opencl-c-base.h"));
    for path in files_under(&root) {
        add(path.strip_prefix(&root).expect("a path below the root"), &path);
    }
    fs::write(out.join("headers.rs"), table + "]").expect("OUT_DIR is writable");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).expect("a source folder").map(|entry| entry.expect("an entry").path());
    let mut files: Vec<_> =
        entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect();
    files.sort();
    files
}
