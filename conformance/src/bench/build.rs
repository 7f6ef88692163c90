//! The time from source to a kernel's first result.

use std::fmt::Write;

use super::{Bench, Rows, device, seconds};
use crate::cl::{Arg, Range};
use crate::{Result, compare};

/// The statements in a kernel of the usual size.
const USUAL: usize = 200;

pub fn register(rows: &mut Rows) {
    for times in [1, 3, 10] {
        rows.add(format!("build/{}-statements", USUAL * times), move |b| generated(b, USUAL * times));
    }
    rows.add("build/16-kernels", |b| many_kernels(b, false));
    rows.add("build/16-kernels-first-launches", |b| many_kernels(b, true));
    rows.add("build/300-sizes", many_sizes);
    // Ten times the source should take about ten times as long.
    for (name, chain) in [("ifs", IFS), ("cases", CASES), ("loops", LOOPS), ("exp-calls", EXP_CALLS)] {
        for links in [100, 1000] {
            rows.add(format!("build/{links}-{name}"), move |b| chained(b, &chain, links));
        }
    }
}

/// Times a build and a launch. Releasing the program is not counted.
fn build_and_launch(b: &Bench, source: &str, range: Range, arguments: &[&dyn Arg]) -> Result<f64> {
    let mut kernel = None;
    seconds(|| {
        b.queue.run(kernel.insert(b.kernel(source, "")?), range, arguments)?;
        b.queue.finish()
    })
}

/// Times builds that no cache can serve: `SALT` is new each time, and reaches the machine code. Returns the last.
fn measure_cold(b: &Bench, source: &str, range: Range, arguments: &[&dyn Arg]) -> Result<u32> {
    let mut salt = 0;
    b.measure_values(|| {
        salt = fastrand::u32(..);
        build_and_launch(b, &format!("#define SALT {salt}u\n{source}"), range, arguments)
    })?;
    Ok(salt)
}

const ONE_LINE: &str = "kernel void k(global uint *v) { v[get_global_id(0)] = SALT; }";

pub fn one_line(b: &Bench) -> Result {
    let out = b.output::<u32>(64)?;
    let salt = measure_cold(b, ONE_LINE, 64.into(), &[&out])?;
    compare(&b.read(&out)?, &[salt; 64])
}

pub fn again(b: &Bench) -> Result {
    let (out, source) = (b.output::<u32>(64)?, ONE_LINE.replace("SALT", "7"));
    b.measure_values(|| build_and_launch(b, &source, 64.into(), &[&out]))?;
    compare(&b.read(&out)?, &[7u32; 64])
}

/// The time of a new program of 16 kernels and of a launch of each, or of the launches alone after a pause.
fn many_kernels(b: &Bench, launches_only: bool) -> Result {
    const KERNELS: u32 = 16;
    let out = b.output::<u32>(64)?;
    let mut salt = 0;
    b.measure_values(|| {
        salt = fastrand::u32(..1 << 30);
        // The loop gives the compilers work, and leaves a number that is never negative.
        let kernel = |number| {
            format!(
                "kernel void k{number}(global uint *v) {{
                    float x = get_global_id(0);
                    #pragma unroll
                    for (int j = 0; j < 30; j++) x = exp(-x * {number}.{salt}f) + log(x + j + 1);
                    v[get_global_id(0)] = (x < 0) + {salt} + ({number} ? v[get_global_id(0)] - {salt} + 1 : 1);
                }}"
            )
        };
        let (source, mut kernels) = (String::from_iter((0..KERNELS).map(kernel)), Vec::new());
        let building = seconds(|| {
            let program = b.context.build(&source, "")?;
            (0..KERNELS).try_for_each(|number| program.kernel(&format!("k{number}")).map(|it| kernels.push(it)))
        })?;
        if launches_only {
            std::thread::sleep(std::time::Duration::from_millis(500));
        }
        let launching = seconds(|| {
            kernels.iter().try_for_each(|kernel| b.queue.run(kernel, Range::groups(64, 64), &[&out]))?;
            b.queue.finish()
        })?;
        Ok(if launches_only { launching } else { building + launching })
    })?;
    compare(&b.read(&out)?, &[salt + KERNELS; 64])
}

/// The time of a launch at each of 300 global sizes with no group size, for a new kernel that has run once.
fn many_sizes(b: &Bench) -> Result {
    let (out, mut salt) = (b.output::<u32>(300)?, 0);
    b.measure_values(|| {
        salt = fastrand::u32(..);
        let id = "get_group_id(0) * get_local_size(0) + get_local_id(0)";
        let kernel = b.kernel(&format!("kernel void k(global uint *v) {{ v[{id}] = {salt}u; }}"), "")?;
        b.queue.run(&kernel, 64, &[&out])?;
        b.queue.finish()?;
        seconds(|| (1..=300).try_for_each(|size| b.queue.launch(&kernel, size)).and_then(|()| b.queue.finish()))
    })?;
    compare(&b.read(&out)?, &[salt; 300])
}

pub fn gemm(b: &Bench) -> Result {
    let product = device::Product::new(b, 64)?;
    let source = device::GEMM.replace("/* prologue */", "if (n == SALT) return;");
    measure_cold(b, &source, product.range(), &product.arguments())?;
    product.check(b)
}

/// Arithmetic on eight variables, with a branch in every tenth statement and a load in every twentieth.
fn generated(b: &Bench, statements: usize) -> Result {
    let (table, out, mut rng) = (b.words(256)?, b.output::<u32>(64)?, b.rng());
    let steps: Vec<_> =
        (0..statements).map(|index| (index % 8, (index + rng.usize(1..8)) % 8, rng.u32(1..32))).collect();
    let mut source = "kernel void k(global const uint *table, global uint *out) {\nuint v[8];\n".to_owned();
    source += "for (int j = 0; j < 8; j++) v[j] = SALT + get_global_id(0) * j;\n";
    for (index, (to, from, shift)) in steps.iter().enumerate() {
        match index % 20 {
            0 => writeln!(source, "v[{to}] += table[v[{from}] & 255];"),
            5 | 15 => {
                writeln!(source, "if (v[{from}] & 4) v[{to}] ^= v[{from}] / (v[{to}] | 1); else v[{to}] += {shift};")
            }
            _ => writeln!(source, "v[{to}] = (v[{to}] ^ v[{from}] >> {shift}) * 33;"),
        }
        .map_err(crate::Error::failed)?;
    }
    source += "out[get_global_id(0)] = v[0] ^ v[1] ^ v[2] ^ v[3] ^ v[4] ^ v[5] ^ v[6] ^ v[7];\n}";
    let salt = measure_cold(b, &source, 64.into(), &[&table, &out])?;
    b.check(&out, |i| {
        let mut v: [u32; 8] = std::array::from_fn(|j| salt.wrapping_add((i * j) as u32));
        for (index, &(to, from, shift)) in steps.iter().enumerate() {
            v[to] = match index % 20 {
                0 => v[to].wrapping_add(table[v[from] as usize & 255]),
                5 | 15 if v[from] & 4 != 0 => v[to] ^ (v[from] / (v[to] | 1)),
                5 | 15 => v[to].wrapping_add(shift),
                _ => (v[to] ^ v[from] >> shift).wrapping_mul(33),
            };
        }
        v.into_iter().fold(0, |all, word| all ^ word)
    })
}

/// A kernel that repeats one statement, with its number in place of `N`, to work out `x`.
#[derive(Clone, Copy)]
struct Chain {
    opening: &'static str,
    link: &'static str,
    closing: &'static str,
    /// What the link of this number makes of `x`, given the table.
    step: fn(u32, usize, &[u32]) -> u32,
}

const IFS: Chain = Chain {
    opening: "",
    link: "if (table[N & 255] > x) out[i] = x += x / 2 + N;",
    closing: "",
    step: |x, n, table| if table[n & 255] > x { x.wrapping_add(x / 2).wrapping_add(n as u32) } else { x },
};

const CASES: Chain = Chain {
    opening: "for (int turn = 0; turn < links; turn++) switch (turn) {",
    link: "case N: x = x * (2 * N + 3) + table[N & 255]; break;",
    closing: "}",
    step: |x, n, table| x.wrapping_mul(2 * n as u32 + 3).wrapping_add(table[n & 255]),
};

const LOOPS: Chain = Chain {
    opening: "",
    link: "for (int j = 0; j < table[N & 255] % 4; j++) x = x * 33 + table[j];",
    closing: "",
    step: |x, n, table| {
        table[..table[n & 255] as usize % 4].iter().fold(x, |x, &it| x.wrapping_mul(33).wrapping_add(it))
    },
};

/// The odd powers of e up to the seventh are far from whole numbers, so any accurate `exp` gives the same.
const EXP_CALLS: Chain = Chain {
    opening: "",
    link: "x = x * 33 + N + (uint)exp((float)(x >> 29 | 1));",
    closing: "",
    step: |x, n, _| x.wrapping_mul(33).wrapping_add(n as u32 + f64::from(x >> 29 | 1).exp() as u32),
};

fn chained(b: &Bench, chain: &Chain, links: usize) -> Result {
    let (table, out) = (b.words(256)?, b.output::<u32>(64)?);
    let body: Vec<_> = (0..links).map(|number| chain.link.replace('N', &number.to_string())).collect();
    let source = format!(
        "kernel void k(global const uint *table, global uint *out, int links) {{
            uint i = get_global_id(0), x = SALT + i;\n{}\n{}\n{}\nout[i] = x; }}",
        chain.opening,
        body.join("\n"),
        chain.closing
    );
    let salt = measure_cold(b, &source, 64.into(), &[&table, &out, &(links as i32)])?;
    let table: Vec<_> = (0..256).map(|index| table[index]).collect();
    b.check(&out, |i| (0..links).fold(salt.wrapping_add(i as u32), |x, number| (chain.step)(x, number, &table)))
}
