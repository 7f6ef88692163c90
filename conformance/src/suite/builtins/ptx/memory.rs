//! Loads, stores, atomics, fences and barriers.

use super::{check, run};
use crate::{Result, Session, compare};

pub fn loads_and_stores(s: &Session) -> Result {
    // Each work-item of the first 64 has four words. The hints change no value.
    let loads =
        ["", ".ca", ".cg", ".cs", ".lu", ".cv", ".L1::no_allocate", ".L2::128B"].map(|hint| format!(".global{hint}"));
    let stores = ["", ".wb", ".cg", ".cs", ".wt"].map(|hint| format!(".global{hint}"));
    let hinted = loads.iter().zip(stores.iter().cycle()).map(|(load, store)| (load.as_str(), store.as_str()));
    let ordered = [(".volatile.global", ".volatile.global"), (".acquire.gpu.global", ".release.gpu.global"), ("", "")];
    for (load, store) in hinted.chain(ordered) {
        let body = format!(
            r#"if (i >= 64) return;
            uint a, b, c; ulong d; global uint *p = out + 4 * i;
            asm volatile("prefetch.global.L2 [%0]; prefetch.global.L1 [%0+4];" :: "l"(p));
            asm volatile("st{store}.v4.u32 [%0], {{%1, 0x8081, %2, 7}};" :: "l"(p), "r"(i), "r"(3 * i) : "memory");
            asm volatile("ld{load}.v2.u32 {{%0, %1}}, [%2+8];" : "=r"(a), "=r"(b) : "l"(p) : "memory");
            asm volatile("ld{load}.s8 %0, [%1+%2];" : "=r"(c) : "l"((ulong)(p + 2)), "n"(-4) : "memory");
            asm volatile("ld{load}.u16 %0, [%1+-4];" : "=l"(d) : "l"(p + 2) : "memory");
            asm volatile("st{store}.u8 [%0+5], %1;" :: "l"(p), "r"(0x1234) : "memory");
            p[2] = a * b + c; p[3] = d;"#
        );
        let model = |i: u32| [i / 4, 0x3481, (21 * (i / 4)).wrapping_sub(0x7f), 0x8081][i as usize % 4];
        check(s, &body, model).map_err(|error| error.during(format!("ld{load}, st{store}")))?;
    }
    let floats = r#"if (i >= 64) return;
        float x, y; global float *p = (global float *)out + 4 * i;
        asm volatile("st.global.v2.f32 [%0], {%1, 0f40000000};" :: "l"(p), "f"((float)i) : "memory");
        asm volatile("ld.global.v2.f32 {%0, _}, [%1];" : "=f"(x) : "l"(p) : "memory");
        asm volatile("ld.global.nc.f32 %0, [%1+12];" : "=f"(y) : "l"(p));
        p[2] = x + y + 1;"#;
    check(s, floats, |i| ([i / 4, 2, i / 4 + 1, 0][i as usize % 4] as f32).to_bits())
}

pub fn shared_memory_and_barriers(s: &Session) -> Result {
    for barrier in
        ["bar.sync 0;", "barrier.sync.aligned 1;", "membar.gl; fence.acq_rel.cta; fence.sc.gpu; bar.cta.sync 2;"]
    {
        let body = format!(
            r#"local uint shared[64]; uint a, b, c;
            asm volatile("st.shared.u32 [%0], %1;" :: "l"(shared + i % 64), "r"(5 * i) : "memory");
            asm volatile("{barrier}" ::: "memory");
            asm volatile("ld.shared.u32 %0, [%1];" : "=r"(a) : "r"((uint)(ulong)(shared + 63 - i % 64)) : "memory");
            asm volatile("{{ .reg .u64 any, own; cvta.shared.u64 any, %2; ld.u32 %0, [any+4];"
                         "cvta.to.shared.u64 own, any; ld.shared.u32 %1, [own+8]; }}"
                         : "=&r"(b), "=r"(c) : "l"(shared) : "memory");
            out[i] = a + b + c;"#
        );
        check(s, &body, |i| 5 * ((i ^ 63) + 2 * (i / 64 * 64) + 3))?;
    }
    Ok(())
}

pub fn atomics(s: &Session) -> Result {
    integer_atomics(s, "32")?;
    let contended =
        r#"asm volatile("red.global.add.u32 [%0], %1; red.global.inc.u32 [%0+4], 99;" :: "l"(out), "r"(i));"#;
    check(s, contended, |i| [255 * 128, 56].get(i as usize).copied().unwrap_or(0))
}

pub fn long_atomics(s: &Session) -> Result {
    s.require("cl_khr_int64_extended_atomics")?;
    integer_atomics(s, "64")
}

fn integer_atomics(s: &Session, bits: &str) -> Result {
    // An operation, its types, and what it makes of an old value and an operand.
    type Model = fn(i64, i64) -> i64;
    let operations: [(&str, &str, Model); 12] = [
        ("add", "u32 s32 u64", |a, b| a + b),
        ("min", "s32 s64", i64::min),
        ("max", "s32 s64", i64::max),
        ("min", "u32 u64", |a, b| (a as u64).min(b as u64) as i64),
        ("max", "u32 u64", |a, b| (a as u64).max(b as u64) as i64),
        ("and", "b32 b64", |a, b| a & b),
        ("or", "b32 b64", |a, b| a | b),
        ("xor", "b32 b64", |a, b| a ^ b),
        ("exch", "b32 b64", |_, b| b),
        ("cas", "b32 b64", |a, b| if a == b { 99 } else { a }),
        ("inc", "u32", |a, b| if a as u64 >= b as u64 { 0 } else { a + 1 }),
        ("dec", "u32", |a, b| if a == 0 || a as u64 > b as u64 { b } else { a - 1 }),
    ];
    for (name, types, model) in operations {
        for ty in types.split(' ').filter(|ty| ty.ends_with(bits)) {
            let (c_type, letter) = if ty.ends_with("32") { ("int", 'r') } else { ("long", 'l') };
            let last = if name == "cas" { ", 99" } else { "" };
            let body = format!(
                r#"local {c_type} shared[64];
                {c_type} a = (int)i / 16 - 8, b = (int)i % 16 - 8, old, other;
                global {c_type} *p = (global {c_type} *)(out + i); local {c_type} *q = shared + i % 64;
                *p = *q = a;
                asm volatile("atom.global.{name}.{ty} %0, [%1], %2{last};"
                             : "={letter}"(old) : "l"(p), "{letter}"(b) : "memory");
                asm volatile("atom.acq_rel.cta.shared.{name}.{ty} %0, [%1], %2{last};"
                             : "={letter}"(other) : "l"(q), "{letter}"(b) : "memory");
                out[i] = old == a && other == a && *p == *q ? *p : 12345;"#
            );
            let expected = Vec::from_iter((0..256).map(|i| model(i / 16 - 8, i % 16 - 8)));
            compare(&run::<i64>(s, "long", &body)?, &expected).map_err(|error| error.during(format!("{name}.{ty}")))?;
        }
    }
    Ok(())
}

pub fn lock_released_before_break(s: &Session) -> Result {
    let body = r#"volatile global uint *count = out + 1;
        for (uint turn = 0; turn < 10000000; turn++) {
            uint old;
            asm volatile("atom.acquire.gpu.global.cas.b32 %0, [%1], 0, 1;" : "=r"(old) : "l"(out) : "memory");
            if (old == 0) {
                *count += 1;
                asm volatile("atom.release.gpu.global.exch.b32 %0, [%1], 0;" : "=r"(old) : "l"(out) : "memory");
                break;
            }
        }"#;
    check(s, body, |i| if i == 1 { 256 } else { 0 })
}

/// Every work-item adds to the first element, and then to one that the old value chooses.
fn global_sums<T: bytemuck::Pod + Into<f64>>(s: &Session, ty: &str, letter: char) -> Result {
    let bits = 8 * size_of::<T>();
    let body = format!(
        r#"{ty} old;
        asm volatile("atom.global.add.f{bits} %0, [%1], %2;" : "={letter}"(old) : "l"(out), "{letter}"(({ty})1));
        asm("red.global.add.f{bits} [%0], 0.25;" :: "l"((ulong)(out + 1 + (int)old / 2)) : "memory");"#
    );
    let expected: Vec<f64> = [256.0].into_iter().chain([0.5; 128]).chain([0.0; 127]).collect();
    compare(&Vec::from_iter(run::<T>(s, ty, &body)?.into_iter().map(T::into)), &expected)
}

pub fn double_atomics(s: &Session) -> Result {
    s.require("__opencl_c_ext_fp64_global_atomic_add")?;
    global_sums::<f64>(s, "double", 'd')
}

pub fn float_atomics(s: &Session) -> Result {
    global_sums::<f32>(s, "float", 'f')?;
    let in_shared_memory = r#"local float sums[64]; float old;
        sums[i % 64] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        asm volatile("atom.shared.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(sums + i % 4), "f"(0.5f));
        barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = sums[i % 64];"#;
    check(s, in_shared_memory, |i| if i % 64 < 4 { 8 } else { 0 })
}
