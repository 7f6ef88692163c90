//! Variants against the general code. Each test runs its kernels in processes of its own, with `SCORIA_VARIANTS` set.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Suite, inner};
use crate::cl::sys::*;
use crate::cl::{CommandBuffer, ImageShape, Range};
use crate::{Result, Session, compare, ensure, require};

type InnerTest = fn(&Session) -> Result;

/// Runs a test's body in a new process with variants in some mode, and gives what that printed.
type Run<'a> = &'a dyn Fn(&str) -> Result<String>;

pub fn register(suite: &mut Suite) {
    add(suite, "verify/keeps_results", launches_of_every_kind, finds_no_difference);
    add(suite, "verify/names_differences", launches_that_differ, names_each_difference);
    add(suite, "verify/keeps_samples", samples_of_each_kind, finds_the_same_samples);
    add(suite, "same_bits/float", |s| print_float_results(s, "float"), prints_the_same);
    add(suite, "same_bits/double", |s| print_float_results(s, "double"), prints_the_same);
    add(suite, "same_bits/half", |s| print_float_results(s, "half"), prints_the_same);
    add(suite, "constants_keep_their_addresses", constants_keep_their_addresses, |run| run("force").map(drop));
    add(suite, "tactics_keep_results", tactics_keep_results, |run| run("force").map(drop));
    add(suite, "sweeps_keep_results", sweeps_keep_results, |run| run("auto").map(drop));
}

fn add(suite: &mut Suite, name: &str, body: InnerTest, judge: fn(Run) -> Result) {
    let name = format!("variants/{name}");
    suite.add(name.clone(), move |s| {
        require(s.is_scoria(), "Scoria")?;
        if inner::is_this_process() {
            body(s)
        } else {
            judge(&|mode| inner::run(s, &name, &[("SCORIA_VARIANTS", mode.as_ref())]))
        }
    });
}

/// How many of the lines about a kernel contain a text.
fn lines(output: &str, kernel: &str, text: &str) -> usize {
    let start = format!("scoria: verify: kernel {kernel} ");
    output.lines().filter(|line| line.starts_with(&start) && line.contains(text)).count()
}

/// Each kernel's result shows how often it ran.
const COUNTERS: &str = r#"
    kernel void aliased(global uint *a, global uint *b) { a[get_global_id(0)] += 1; b[get_global_id(0)] *= 3; }
    kernel void bytes(global uchar *a) { a[get_global_id(0)] += 1; }
    global uint total;
    kernel void variable(global uint *out) { *out = ++total; }
    kernel void send(write_only pipe uint p) { uint packet = 7; write_pipe(p, &packet); }
    kernel void count(read_only pipe uint p, global uint *out) { *out = get_pipe_num_packets(p); }
    kernel void untraced(global ulong *cell, global uint *out) { *(volatile global ulong *)cell = (ulong)out;
        **(global uint *volatile global *)cell += 1; }
    kernel void prints(global uint *out) { printf("printed %u\n", ++*out); }
    kernel void picture(read_write image2d_t image) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imageui(image, at, read_imageui(image, at) + 1);
    }"#;

fn launches_of_every_kind(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let program = s.context.build(COUNTERS, "-cl-std=CL3.0")?;
    let (aliased, whole) = (program.kernel("aliased")?, s.zeros::<u32>(3072)?);
    let middle = whole.sub_buffer(0, 4096, 4096)?;
    let gate = s.context.user_event()?;
    s.queue.after(&[&gate], |queue| queue.run(&aliased, 1024, &[&middle, &middle]))?;
    gate.set_status(CL_COMPLETE)?;
    let recording = CommandBuffer::new(s.device, &s.queue)?;
    recording.launch(&aliased, 1024)?;
    recording.finalize()?;
    (0..2).try_for_each(|_| recording.enqueue())?;
    compare(&s.read::<u32>(&whole)?, &[[0; 1024], [39; 1024], [0; 1024]].concat())?;

    let odd = s.zeros::<u8>(1001)?;
    s.queue.run(&program.kernel("bytes")?, 1001, &[&odd])?;
    compare(&s.read::<u8>(&odd)?, &[1; 1001])?;

    let (pipe, cell) = (s.context.pipe(0, 4, 16)?, s.zeros::<u64>(1)?);
    let outs = (0..4).map(|_| s.zeros::<u32>(1)).collect::<Result<Vec<_>>>()?;
    for _ in 0..2 {
        s.queue.run(&program.kernel("variable")?, 1, &[&outs[0]])?;
        s.queue.run(&program.kernel("send")?, 1, &[&pipe])?;
        s.queue.run(&program.kernel("count")?, 1, &[&pipe, &outs[1]])?;
        s.queue.run(&program.kernel("untraced")?, 1, &[&cell, &outs[2]])?;
        s.queue.run(&program.kernel("prints")?, 1, &[&outs[3]])?;
    }
    outs.iter().try_for_each(|out| compare(&s.read::<u32>(out)?, &[2]))?;

    let (format, shape, backing) = ([CL_R, CL_UNSIGNED_INT32], ImageShape::plane(64, 4), s.zeros::<u32>(512)?);
    for image in [s.context.image(0, format, shape)?, s.context.image_of_buffer(format, shape, &backing, 512)?] {
        let mut texels = [5u32; 256];
        s.queue.write_image(&image, [0; 3], [64, 4, 1], &texels)?;
        s.queue.run(&program.kernel("picture")?, [64, 4], &[&image])?;
        s.queue.read_image(&image, [0; 3], [64, 4, 1], &mut texels)?;
        compare(&texels, &[6; 256])?;
    }
    Ok(())
}

fn finds_no_difference(run: Run) -> Result {
    let output = run("verify")?;
    for kernel in ["aliased", "bytes", "variable", "send", "count", "picture"] {
        ensure!(lines(&output, kernel, "is being checked") == 1, "{kernel} was not checked: {output}");
    }
    ensure!(lines(&output, "untraced", "is skipped") == 1, "{output}");
    ensure!(output.matches("printed").count() == 2 && !output.contains(" differs"), "{output}");
    Ok(())
}

const SAMPLED: [([u32; 2], u32, u32); 3] = [
    ([CL_sRGBA, CL_UNORM_INT8], CL_ADDRESS_REPEAT, CL_FILTER_LINEAR),
    ([CL_BGRA, CL_UNORM_INT8], CL_ADDRESS_CLAMP, CL_FILTER_LINEAR),
    ([CL_RGBA, CL_UNORM_INT8], CL_ADDRESS_MIRRORED_REPEAT, CL_FILTER_NEAREST),
];

/// Each kernel's variant knows one format and one sampler.
fn samples_of_each_kind(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    for (index, (format, addressing, filter)) in SAMPLED.into_iter().enumerate() {
        let source = format!(
            "kernel void k{index}(read_only image2d_t image, sampler_t sampler, global float4 *out) {{
                out[get_global_id(0)] = read_imagef(image, sampler, (float2)(0.013f, 0.007f) * get_global_id(0) - 1);
            }}"
        );
        let (image, mut rng) = (s.context.image(CL_MEM_READ_ONLY, format, ImageShape::plane(7, 5))?, s.rng());
        s.queue.write_image(&image, [0; 3], [7, 5, 1], &[(); 35].map(|()| rng.u32(..)))?;
        let (sampler, out) = (s.context.sampler(true, addressing, filter)?, s.zeros::<f32>(1024)?);
        s.queue.run(&s.context.build(source, "")?.kernel(&format!("k{index}"))?, 256, &[&image, &sampler, &out])?;
    }
    s.queue.finish()
}

fn finds_the_same_samples(run: Run) -> Result {
    let output = run("verify")?;
    ensure!(output.matches("is being checked").count() == SAMPLED.len() && !output.contains(" differs"), "{output}");
    Ok(())
}

/// `a[past]` lies outside `a`, and is `*b`. A variant knows that the two are apart, and so misses the second store.
const TRESPASSERS: &str = "
    #define TRESPASS *b = 1; a[past] = 2; uchar seen = *b
    kernel void plain(global uchar *a, global uchar *b, uint past, global uchar *out) { TRESPASS; out[1000] = seen; }
    kernel void counting(global uchar *a, global uchar *b, uint past, global uint *out) { TRESPASS; atomic_add(out + 1, seen); }
    global uchar kept[40];
    kernel void keeping(global uchar *a, global uchar *b, uint past, global uchar *out) { TRESPASS; kept[37] = seen; }
    kernel void drawing(global uchar *a, global uchar *b, uint past, write_only image2d_t image) {
        TRESPASS;
        write_imageui(image, (int2)(1, 2), seen);
    }
    // No copy has the byte past the end of `a`, so each run finds it changed.
    kernel void unsteady(global uchar *a, global uchar *b, uint past, global uchar *out) { *out = ++a[past]; }";

fn launches_that_differ(s: &Session) -> Result {
    s.require("__opencl_c_images")?;
    let (program, whole) = (s.context.build(TRESPASSERS, "-cl-std=CL3.0")?, s.zeros::<u8>(8192)?);
    let (a, b, out) = (whole.sub_buffer(0, 0, 4096)?, whole.sub_buffer(0, 4096, 4096)?, s.zeros::<u8>(1001)?);
    let image = s.context.image(0, [CL_R, CL_UNSIGNED_INT32], ImageShape::plane(4, 4))?;
    for _ in 0..3 {
        for (name, last) in [("plain", &out), ("counting", &out), ("keeping", &out), ("drawing", &image)] {
            s.queue.run(&program.kernel(name)?, Range::groups(1, 1), &[&a, &b, &4096u32, last])?;
        }
    }
    s.queue.run(&program.kernel("unsteady")?, 1, &[&a, &b, &4096u32, &out])?;
    compare(&s.read::<u8>(&out)?[1000..], &[2])
}

fn names_each_difference(run: Run) -> Result {
    let output = run("verify")?;
    let wanted = [
        ("plain", "differs at byte 1000 of argument 3, out", None),
        ("keeping", "differs at byte 37 of the program's variables", None),
        ("drawing", "differs at byte 36 of argument 3, image", None),
        ("counting", "differs at byte 4 of argument 3, out", Some("expected, since it uses atomics")),
        ("unsteady", "differs at byte 0 of argument 3, out", Some("expected, since two runs")),
    ];
    for (kernel, difference, excuse) in wanted {
        let excuses = lines(&output, kernel, excuse.unwrap_or("expected"));
        ensure!(lines(&output, kernel, difference) == 1 && excuses == excuse.iter().count(), "{kernel}: {output}");
    }
    Ok(())
}

/// Each leaves in `n` a number that only a variant can know while compiling, and uses it in `WORK`.
const ROUTES: [(&str, &str); 7] = [
    ("group_size", "T n = get_local_size(0); WORK"),
    ("offset", "T n = get_global_offset(0) + get_local_id(1) + 7; WORK"),
    ("low_bits", "T n = (sixteen & 15) + ((ulong)in & 15) + 11; WORK"),
    ("divisor", "T n = 1000 / seven; WORK"),
    ("lane", "T n = i % 2 * 12 + 7; WORK"),
    ("trip_count", "for (uint j = 90; j < get_local_size(0); j += 3) { T n = j; WORK }"),
    ("forwarding", "out[i] = 13; other[i] = 1; T n = out[i]; out[i] = 0; WORK"),
];

/// Operations whose results IEEE 754 does not fix, or that may be fused.
const INEXACT: &str = "
    #define MIX(value) out[i] = out[i] * 31 + (ulong)BITS((T)(value));
    #define WORK MIX(x / n) MIX(n / 3) MIX(x * (1 / n)) MIX(sqrt(n)) MIX(rsqrt(n)) MIX(n * (T)0.1f - (T)9.6f) \\
        MIX(n * (T)0.1f + x) MIX(log(n)) MIX(exp(-n / 100)) MIX(native_recip((float)n)) MIX(native_log2((float)n)) \\
        MIX(native_sin((float)n)) MIX((int)(n * 1e9f) >> 20) \\
        for (int k = 3; k < 6; k++) MIX(x * (7 / (T)k) + sqrt((T)k))
";

fn print_float_results(s: &Session, ty: &str) -> Result {
    const ITEMS: usize = 96 * 4;
    let (feature, bits) = match ty {
        "double" => (Some("cl_khr_fp64"), "ulong"),
        "half" => (Some("cl_khr_fp16"), "ushort"),
        _ => (None, "uint"),
    };
    feature.into_iter().try_for_each(|feature| s.require(feature))?;
    let mut source = feature.map_or(String::new(), |feature| format!("#pragma OPENCL EXTENSION {feature} : enable\n"));
    source += &format!("#define T {ty}\n#define BITS as_{bits}\n{INEXACT}");
    for (name, route) in ROUTES {
        source += &format!(
            "kernel void {name}(global const float *in, global uint *out, global uint *other, uint sixteen, uint seven) {{
                uint i = get_global_id(0);
                T x = in[i];
                {route}
            }}\n"
        );
    }
    let (program, mut rng) = (s.context.build(source, "")?, s.rng());
    let input = s.upload(&(0..ITEMS).map(|_| rng.f32() + 0.5).collect::<Vec<_>>())?;
    for (name, _) in ROUTES {
        let (out, other, mut hasher) = (s.zeros::<u32>(ITEMS)?, s.zeros::<u32>(ITEMS)?, DefaultHasher::new());
        s.queue.run(&program.kernel(name)?, Range::groups(ITEMS, 96), &[&input, &out, &other, &16u32, &7u32])?;
        s.read::<u32>(&out)?.hash(&mut hasher);
        println!("result of {name}: {:x}", hasher.finish());
    }
    Ok(())
}

fn prints_the_same(run: Run) -> Result {
    let outputs = [run("off")?, run("force")?];
    let [general, variant] =
        outputs.each_ref().map(|output| output.lines().filter(|line| line.starts_with("result")).collect::<Vec<_>>());
    let unlike: Vec<_> = general.iter().filter(|line| !variant.contains(line)).collect();
    ensure!(general.len() == ROUTES.len() && unlike.is_empty(), "a variant changes {unlike:?}");
    Ok(())
}

/// A forced variant's tactic goes by a hash of its kernel's name, so these kernels meet them all between them.
fn tactics_keep_results(s: &Session) -> Result {
    const KERNELS: usize = 36;
    const TURNS: u32 = 37;
    let kernel = |index| {
        format!(
            "kernel void k{index}(global uint *out, uint turns) {{
                uint item = get_global_id(1) * get_global_size(0) + get_global_id(0), counts[4] = {{0}};
                for (uint turn = 0; turn < turns; turn++) counts[(item + turn) % 4] += turn;
                out[item] += counts[0] + item + get_global_size(1);
            }}"
        )
    };
    let program = s.context.build((0..KERNELS).map(kernel).collect::<String>(), "")?;
    let sum = |item: u32| item + (0..TURNS).filter(|turn| (item + turn).is_multiple_of(4)).sum::<u32>();
    for index in 0..KERNELS {
        // The first range nearly fills its rows and columns. The second has the same facts, but is too small for them.
        for [width, height] in [[1008, 30], [48, 6]] {
            let (items, out) = (width * height, s.zeros::<u32>(width * height + 256)?);
            let range = Range::new(&[width, height]).local(&[24, 3]);
            s.queue.run(&program.kernel(&format!("k{index}"))?, range, &[&out, &TURNS])?;
            let sums = (0..items as u32).map(|item| sum(item) + height as u32);
            compare(&s.read::<u32>(&out)?, &Vec::from_iter(sums.chain([0; 256])))?;
        }
    }
    Ok(())
}

/// A program that tunes itself. Its later sizes may borrow the variants of earlier ones, or find their pipelines made.
fn sweeps_keep_results(s: &Session) -> Result {
    const TURNS: u32 = 500;
    const REPEATS: u32 = 12;
    let source = "uint mix(uint x, uint turns) { for (uint t = 0; t < turns; t++) x = x * 5 + t; return x; }
        kernel void blind(global uint *v, uint turns) { v[get_global_id(0)] += mix(get_global_id(0), turns); }
        kernel void grouped(global uint *v, uint turns) {
            barrier(CLK_LOCAL_MEM_FENCE);
            v[get_global_id(0)] += mix(get_group_id(0) * get_local_size(0) + get_local_id(0), turns);
        }";
    let program = s.context.build(source, "")?;
    let sum = |item| (0..TURNS).fold(item, |x: u32, turn| x.wrapping_mul(5).wrapping_add(turn)).wrapping_mul(REPEATS);
    let sums = Vec::from_iter((0..1 << 17).map(sum));
    for name in ["blind", "grouped"] {
        let kernel = program.kernel(name)?;
        for (groups, size) in [(2048, 64), (1023, 128), (4095, 32), (3, 32), (999, 64)] {
            let (items, out) = (groups * size, s.zeros::<u32>(groups * size + 256)?);
            for _ in 0..REPEATS {
                s.queue.run(&kernel, Range::groups(items, size), &[&out, &TURNS])?;
                s.queue.finish()?;
            }
            compare(&s.read::<u32>(&out)?, &[&sums[..items], &[0; 256]].concat())?;
        }
    }
    Ok(())
}

/// A launch with an offset has no variant, and each group size has its own.
fn constants_keep_their_addresses(s: &Session) -> Result {
    let source = r#"
        constant int unused[3] = {7, 8, 9}, table[4] = {1, 2, 3, 4};
        constant char *constant names[2] = {"first", "second"};
        kernel void k(global ulong *out, uint one) {
            constant short inner[2] = {5, 6};
            out[0] = (ulong)table, out[1] = (ulong)"literal", out[2] = (ulong)names[one], out[3] = (ulong)inner;
        }
        kernel void follow(global const ulong *in, global int *out) {
            out[0] = ((constant int *)in[0])[3], out[1] = *(constant char *)in[1], out[2] = *(constant char *)in[2];
            out[3] = ((constant short *)in[3])[1], out[4] = in[0] == (ulong)table;
        }"#;
    let (program, addresses, values) = (s.context.build(source, "")?, s.zeros::<u64>(4)?, s.zeros::<i32>(5)?);
    let mut seen = Vec::new();
    for range in [Range::groups(1, 1).offset(&[1]), Range::groups(1, 1), Range::groups(2, 2)] {
        s.queue.run(&program.kernel("k")?, range, &[&addresses, &1u32])?;
        s.queue.run(&program.kernel("follow")?, 1, &[&addresses, &values])?;
        seen.push(s.read::<u64>(&addresses)?);
        compare(&seen[seen.len() - 1], &seen[0])?;
        compare(&s.read::<i32>(&values)?, &[4, b'l'.into(), b's'.into(), 6, 1])?;
    }
    Ok(())
}
