//! Has mimalloc serve Rust and `malloc` alike. LLVM makes and frees millions of small objects.

use mimalloc::MiMalloc;
use mimalloc::sys::{mi_option_arena_reserve, mi_option_set};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// The loader calls this before LLVM's static initialisers, which allocate.
#[used]
#[unsafe(link_section = ".preinit_array")]
static SET_UP: extern "C" fn() = reserve_little;

/// The gigabyte that mimalloc would start with counts against the user's limits on memory, and can leave no room for
/// the stack.
extern "C" fn reserve_little() {
    const FIRST_KIB: libc::c_long = 32 << 10;
    // SAFETY: no other thread runs yet.
    unsafe { mi_option_set(mi_option_arena_reserve, FIRST_KIB) };
}
