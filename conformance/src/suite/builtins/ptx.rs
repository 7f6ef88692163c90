//! Inline PTX. These also run on NVIDIA's own platform, which is the reference.

use crate::cl::Range;
use crate::cl::sys::CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE;
use crate::suite::Suite;
use crate::{Error, Result, Session, add_tests, compare, ensure, ensure_eq, fail, require};

pub fn register(suite: &mut Suite) {
    add_tests!(suite, "builtins/ptx", [float_atomics, moves, shuffles, asm_is_still_a_name, refusals]);
}

fn require_ptx(s: &Session) -> Result {
    require(s.is_scoria() || s.device.platform()?.name().starts_with("NVIDIA"), "a platform that takes PTX")
}

fn has_warps(s: &Session) -> Result<bool> {
    Ok(s.device.info::<usize>(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)? >= 32)
}

/// Runs `body` in 256 work-items `i`, and gives `out`, which starts as zeros.
fn run<T: bytemuck::Pod>(s: &Session, ty: &str, body: &str) -> Result<Vec<T>> {
    let source = format!("kernel void k(global {ty} *out) {{ uint i = get_global_id(0); {body} }}");
    let (kernel, out) = (s.kernel(&source, "")?, s.zeros::<T>(256)?);
    s.queue.run(&kernel, Range::groups(256, 64), &[&out])?;
    s.read(&out)
}

fn float_atomics(s: &Session) -> Result {
    require_ptx(s)?;
    let body = r#"
        float old;
        asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(out), "f"(1.0f));
        asm("red.global.add.f32 [%0], %1;" :: "l"((ulong)(out + 1 + (int)old / 2)), "f"(0.25f) : "memory");"#;
    let expected: Vec<_> = [256.0].into_iter().chain([0.5; 128]).chain([0.0; 127]).collect();
    compare(&run::<f32>(s, "float", body)?, &expected)
}

fn moves(s: &Session) -> Result {
    require_ptx(s)?;
    let body = r#"
        #define MOVE(to, from) asm volatile("mov.b32 %0, " from ";" : "+r"(to) : "f"(1.0f), "r"("d"[0] + 0))
        uint a = 0, b = 0, c = 0, d = 0, e = 0, f = i;
        MOVE(a, "%1"); MOVE(b, "%2"); MOVE(c, "0x1f"); MOVE(d, "010"); MOVE(e, "-3"); MOVE(f, "%0");
        out[i] = a + b + c + d + e + f;"#;
    let expected: Vec<_> = (0..256).map(|i| 1f32.to_bits() + u32::from(b'd') + 31 + 8 - 3 + i).collect();
    compare(&run::<u32>(s, "uint", body)?, &expected)
}

fn shuffles(s: &Session) -> Result {
    require_ptx(s)?;
    require(has_warps(s)?, "sub-groups of 32")?;
    let lanes = run::<u32>(s, "uint", r#"asm("mov.u32 %0, %%laneid;" : "=r"(out[i]));"#)?;
    compare(&lanes, &Vec::from_iter((0..256).map(|i| i % 32)))?;
    for (mode, width) in ["idx", "up", "down", "bfly"].into_iter().flat_map(|mode| [(mode, 32), (mode, 8)]) {
        let bounds = (32 - width) << 8 | if mode == "up" { 0 } else { 31 };
        let instruction = format!("shfl.sync.{mode}.b32 %0, %1, %2, {bounds:#x}, 0xffffffff;");
        let body = format!(r#"asm volatile("{instruction}" : "=f"(out[i]) : "f"((float)i), "r"(i * i % 37));"#);
        let source = |i: i32| {
            let (step, first) = (i * i % 37 % 32, i - i % width);
            let (source, lowest) = match mode {
                "idx" => (first + step % width, first),
                "up" => (i - step, first),
                "down" => (i + step, first),
                _ => (i ^ step, 0),
            };
            if (lowest..first + width).contains(&source) { source as f32 } else { i as f32 }
        };
        let expected = Vec::from_iter((0..256).map(source));
        compare(&run::<f32>(s, "float", &body)?, &expected).map_err(|error| error.during(instruction))?;
    }
    Ok(())
}

fn asm_is_still_a_name(s: &Session) -> Result {
    require(s.is_scoria(), "a platform that leaves the name free")?;
    let body = "{ int asm = 2; out[i] = asm; } { typedef int asm; asm volatile x = 3; out[i] += x; }";
    ensure_eq!(run::<i32>(s, "int", body)?, [5; 256]);
    Ok(())
}

fn refusals(s: &Session) -> Result {
    require(s.is_scoria(), "Scoria's messages")?;
    let unknown = [
        r#""prmt.b32 %0, %1, 0, 0x0123;" : "=r"(*out) : "r"(i)"#,
        r#""mov.b32 %0, 1; mov.b32 %0, 2;" : "=r"(*out)"#,
        r#""mov.b32 %0, %1;" : "=r"(*out), "=r"(i)"#,
        r#""mov.b32 %0, %0;" : "=r"(*out)"#,
        r#""mov.b32 %0, 1;" : "=m"(*out)"#,
        r#""mov.b32 %0, %1;" : "=r"(*out) : "l"(1ul)"#,
        r#""mov.b32 %0, 1, 2;" : "=r"(*out)"#,
        r#""red.global.add.f32 [%0], %1;" :: "l"(&i), "f"(1.0f)"#,
        r#""red.global.add.f32 [%0+4], %1;" :: "l"(out), "f"(1.0f)"#,
        r#""""#,
    ];
    let narrow = (!has_warps(s)?).then_some((r#""mov.u32 %0, %%laneid;" : "=r"(*out)"#, "sub-groups of 32"));
    for (statement, cause) in unknown.map(|statement| (statement, "not one of the PTX")).into_iter().chain(narrow) {
        match run::<u32>(s, "uint", &format!("asm volatile({statement});")) {
            Err(Error::Build { log, .. }) => ensure!(log.contains(cause), "{statement}: {log}"),
            other => fail!("{statement}: expected a failed build, got {:?}", other.map(drop)),
        }
    }
    Ok(())
}
