//! Litmus tests of the memory model. No work-item waits for another without a bound, so none needs forward progress.

use super::Suite;
use crate::cl::Range;
use crate::{Result, Session, compare, ensure};

/// Each work-item sends a message to a partner and looks for the partner's. Whoever sees the flag must see the data.
/// It first reads the word beside the data, which leaves a stale copy in any cache that the acquire overlooks.
const MESSAGE_PASSING: &str = "
kernel void k(global uint *global_cells, global uint *global_flags, global uint *outcome, uint round) {
    uint me = get_global_id(0), items = get_global_size(0);
#ifdef IN_LOCAL_MEMORY
    local uint cells[2 * 128], flags[128];
    uint mine = get_local_id(0), theirs = (mine + 77) % 128;
    cells[2 * mine] = cells[2 * mine + 1] = flags[mine] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    global uint *cells = global_cells, *flags = global_flags;
    uint mine = me, theirs = ACROSS_GROUPS ? (me + 128 * (2 * round + 1)) % items : me / 128 * 128 + (me + 77) % 128;
#endif
    uint x = cells[2 * theirs + 1];
    for (uint delay = me * 2654435761u >> 26; delay; delay--) x = x * x & ~1u;
    DATA(2 * mine) = round + x;
    SEND(mine);
    for (int tries = 0; tries < 20; tries++) {
        if (RECEIVE(theirs) != round) continue;
        AFTER_RECEIVING;
        atomic_inc(outcome + (DATA(2 * theirs) != round));
        break;
    }
}";

const C11: &[&str] = &["__opencl_c_atomic_order_acq_rel", "__opencl_c_atomic_scope_device"];

/// Ways to pass the message: a name, the features it needs, and its macros.
const STYLES: [(&str, &[&str], &str); 5] = [
    (
        "release_acquire",
        C11,
        "#define DATA(i) cells[i]
      #define SEND(i) atomic_store_explicit((SPACE atomic_uint *)flags + i, round, memory_order_release, SCOPE)
      #define RECEIVE(i) atomic_load_explicit((SPACE atomic_uint *)flags + i, memory_order_acquire, SCOPE)
      #define AFTER_RECEIVING",
    ),
    (
        "read_modify_write",
        C11,
        "#define DATA(i) cells[i]
      #define SEND(i) atomic_exchange_explicit((SPACE atomic_uint *)flags + i, round, memory_order_acq_rel, SCOPE)
      #define RECEIVE(i) atomic_fetch_or_explicit((SPACE atomic_uint *)flags + i, 0, memory_order_acq_rel, SCOPE)
      #define AFTER_RECEIVING",
    ),
    (
        "fences",
        C11,
        "#define DATA(i) cells[i]
      #define SEND(i) atomic_work_item_fence(FENCE, memory_order_release, SCOPE); \\
          atomic_store_explicit((SPACE atomic_uint *)flags + i, round, memory_order_relaxed, SCOPE)
      #define RECEIVE(i) atomic_load_explicit((SPACE atomic_uint *)flags + i, memory_order_relaxed, SCOPE)
      #define AFTER_RECEIVING atomic_work_item_fence(FENCE, memory_order_acquire, SCOPE)",
    ),
    (
        "volatile",
        &[],
        "#define DATA(i) ((volatile SPACE uint *)cells)[i]
      #define SEND(i) mem_fence(FENCE); ((volatile SPACE uint *)flags)[i] = round
      #define RECEIVE(i) ((volatile SPACE uint *)flags)[i]
      #define AFTER_RECEIVING mem_fence(FENCE)",
    ),
    (
        "legacy_atomics",
        &[],
        "#define DATA(i) cells[i]
      #define SEND(i) write_mem_fence(FENCE); atomic_xchg(flags + i, round)
      #define RECEIVE(i) atomic_add(flags + i, 0)
      #define AFTER_RECEIVING read_mem_fence(FENCE)",
    ),
];

const PLACES: [(&str, &str); 3] = [
    ("across_groups", "-DACROSS_GROUPS=1 -DSPACE=global -DFENCE=CLK_GLOBAL_MEM_FENCE -DSCOPE=memory_scope_device"),
    ("within_a_group", "-DACROSS_GROUPS=0 -DSPACE=global -DFENCE=CLK_GLOBAL_MEM_FENCE -DSCOPE=memory_scope_work_group"),
    ("local_memory", "-DIN_LOCAL_MEMORY -DSPACE=local -DFENCE=CLK_LOCAL_MEM_FENCE -DSCOPE=memory_scope_work_group"),
];

pub fn register(suite: &mut Suite) {
    for (style, needs, macros) in STYLES {
        for (place, options) in PLACES {
            suite.add(format!("litmus/{style}/{place}"), move |s| {
                needs.iter().try_for_each(|feature| s.require(feature))?;
                message_passing(s, macros, options)
            });
        }
    }
    crate::add_tests!(suite, "litmus", [store_buffering, last_group_reduction]);
}

/// The number of work-items and of launches.
fn effort(s: &Session) -> (usize, u32) {
    if s.device.is_gpu() { (1 << 17, 100) } else { (1 << 11, 10) }
}

fn message_passing(s: &Session, macros: &str, options: &str) -> Result {
    let kernel = s.kernel(&format!("{macros}\n{MESSAGE_PASSING}"), &format!("-cl-std=CL3.0 {options}"))?;
    let (items, rounds) = effort(s);
    let (cells, flags, outcome) = (s.zeros::<u32>(2 * items)?, s.zeros::<u32>(items)?, s.zeros::<u32>(2)?);
    (1..=rounds)
        .try_for_each(|round| s.queue.run(&kernel, Range::groups(items, 128), &[&cells, &flags, &outcome, &round]))?;
    let outcome = s.read::<u32>(&outcome)?;
    ensure!(outcome[1] == 0, "{} messages came without their data, and {} with it", outcome[1], outcome[0]);
    ensure!(outcome[0] > 0, "no message arrived");
    Ok(())
}

/// With sequential consistency, of two work-items that each store and then load, one sees the other's store.
fn store_buffering(s: &Session) -> Result {
    C11.iter().chain(&["__opencl_c_atomic_order_seq_cst"]).try_for_each(|feature| s.require(feature))?;
    let source = "kernel void k(global atomic_uint *cells, global uint *saw, uint round) {
        size_t me = get_global_id(0);
        atomic_store(cells + me, round);
        saw[me] = atomic_load(cells + (me ^ 128)) == round;
    }";
    let (kernel, (items, rounds)) = (s.kernel(source, "-cl-std=CL3.0")?, effort(s));
    let (cells, saw) = (s.zeros::<u32>(items)?, s.zeros::<u32>(items)?);
    for round in 1..=rounds {
        s.queue.run(&kernel, Range::groups(items, 128), &[&cells, &saw, &round])?;
        let saw = s.read::<u32>(&saw)?;
        ensure!((0..items).all(|me| saw[me] + saw[me ^ 128] > 0), "two work-items missed each other in round {round}");
    }
    Ok(())
}

/// The one-pass reduction of many OpenCL 1.x programs: the group that finishes last adds up the others' results.
fn last_group_reduction(s: &Session) -> Result {
    let source = "kernel void k(volatile global uint *partial, global uint *done, global uint *totals, uint round) {
        local bool last;
        if (get_local_id(0) == 0) {
            partial[get_group_id(0)] = round;
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            last = atomic_inc(done + round) == get_num_groups(0) - 1;
        }
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        for (size_t j = get_local_id(0); last && j < get_num_groups(0); j += 64) atomic_add(totals + round, partial[j]);
    }";
    let (kernel, (items, rounds)) = (s.kernel(source, "")?, effort(s));
    let (partial, done, totals) =
        (s.zeros::<u32>(items / 64)?, s.zeros::<u32>(rounds as usize)?, s.zeros::<u32>(rounds as usize)?);
    (0..rounds)
        .try_for_each(|round| s.queue.run(&kernel, Range::groups(items, 64), &[&partial, &done, &totals, &round]))?;
    compare(&s.read(&totals)?, &(0..rounds).map(|round| round * (items / 64) as u32).collect::<Vec<_>>())
}
