//! `scoria-cc`: compiles OpenCL C or OpenCL SPIR-V to Vulkan SPIR-V, for the driver or offline.

mod address;
mod allocator;
mod analysis;
mod chain;
mod compile;
mod describe;
mod dialect;
mod emit;
mod error;
mod first_release;
mod flow;
mod front_end;
mod intrinsic;
mod library;
mod llvm;
mod marks;
mod memory_model;
mod objects;
mod offline;
mod outline;
mod passes;
mod pipeline;
mod program;
mod rewrite;
mod validation;

use std::io::{Read, Write};
use std::process::ExitCode;

use pipeline::Inspection;

/// clang and the passes recurse as deeply as a program nests. Only the pages that are touched cost anything.
const STACK_BYTES: usize = 1 << 30;
const MAX_MEMORY_BYTES: u64 = 16 << 30;

fn main() -> ExitCode {
    let limit = libc::rlimit { rlim_cur: MAX_MEMORY_BYTES, rlim_max: MAX_MEMORY_BYTES };
    // SAFETY: `limit` is a valid `rlimit`. The call fails only where a lower limit is in force, which serves as well.
    unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) };
    let work = || if std::env::args_os().nth(1).is_some_and(|it| it == "--serve") { serve() } else { offline::run() };
    match std::thread::Builder::new().stack_size(stack_bytes()).spawn(work).map(|thread| thread.join()) {
        Ok(Ok(Ok(()))) => return ExitCode::SUCCESS,
        Ok(Ok(Err(error))) | Err(error) => eprintln!("scoria-cc: {error}"),
        // The panic has been reported.
        Ok(Err(_)) => {}
    }
    ExitCode::FAILURE
}

/// The whole stack counts against the user's limits on memory, so it takes only a share of those.
fn stack_bytes() -> usize {
    let share = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: `limit` is a valid `rlimit`.
        unsafe { libc::getrlimit(resource, &mut limit) };
        limit.rlim_cur as usize / 4
    };
    STACK_BYTES.min(share(libc::RLIMIT_DATA)).min(share(libc::RLIMIT_AS))
}

/// Answers one request from the driver.
fn serve() -> std::io::Result<()> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let request = scoria_interface::decode(&input).ok_or(std::io::Error::other("the request is from another build"))?;
    let mut output = std::io::stdout().lock();
    output.write_all(&scoria_interface::encode(&compile::compile(&request, &Inspection::default())))?;
    output.flush()?;
    // SAFETY: this takes no pointer. It ends the driver's wait before this process has gone.
    unsafe { libc::shutdown(libc::STDOUT_FILENO, libc::SHUT_WR) };
    Ok(())
}
