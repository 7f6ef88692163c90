//! Random chains of small element-wise launches, which a driver may fuse.
//!
//! A chain must give the same bits as its launches do when each is waited for. No launch has a race of its own, but
//! they often overlap each other's elements in ways that forbid fusing.

use crate::cl::{Arg, Kernel, Mem, Range};
use crate::random::{self, Rng, pick};
use crate::{Result, Session, compare_by};

/// Each buffer has slots of this many bytes, which suits sub-buffers. An array may reach into the slot after its own.
const SLOT: usize = 4096;
const SLOTS: usize = 4;
const MOST_ELEMENTS: usize = 600;
/// Floats have a buffer of their own, where the bits of a NaN cannot become part of a number.
const FLOATS: usize = 0;
const INTEGERS: [(&str, usize); 5] = [("uchar", 1), ("short", 2), ("int", 4), ("uint", 4), ("ulong", 8)];

/// Ways to do `WORK` for each `i` below `n`. The first few need a work-item for each.
const FORMS: [&str; 8] = [
    "size_t i = get_global_id(0); WORK",
    "int i = get_global_id(0); if (i < n) { WORK }",
    "uint i = get_group_id(0) * get_local_size(0) + get_local_id(0); if (n <= i) return; WORK",
    "int i = get_global_id(0); if (i + 1 <= n) { WORK }",
    "for (int i = get_global_id(0); i < n; i += get_global_size(0)) { WORK }",
    "for (size_t i = get_global_id(0); n > i; i += get_num_groups(0) * get_local_size(0)) { WORK }",
    "int size = get_global_size(0); for (long i = get_global_id(0); i < n; i += size) { if (i % 7 == 3) continue; WORK }",
    "for (uint i = get_global_id(0); i < n; i += get_global_size(0)) { WORK if (i % 5 == 1) break; }",
];
const FIRST_LOOP: usize = 4;
const OTHER_INDICES: [&str; 4] = ["0", "i + 1", "n - 1 - i", "i / 2"];
const FLOAT_VALUES: [&str; 16] = [
    "x * y",
    "x + y",
    "x - u",
    "x * y + u",
    "x / y",
    "x * 1e-20f",
    "-x",
    "x",
    "0.1f",
    "1.0f",
    "sqrt(fabs(x))",
    "exp(-fabs(x)) * y",
    "log(fabs(x)) - y",
    "native_recip(x)",
    "x < y ? x : u",
    "(float)i * u",
];
const INTEGER_VALUES: [&str; 8] = ["x + y", "x * y", "x ^ y >> 3", "x", "7", "x / (y | 1)", "max(x, y) + i", "x - i"];

#[derive(Clone, Copy, PartialEq)]
struct Array {
    buffer: usize,
    slot: usize,
    /// In elements, from the start of the slot.
    start: usize,
    ty: &'static str,
    size: usize,
}

impl Array {
    fn random(rng: &mut Rng) -> Self {
        let buffer = rng.usize(..2);
        let (ty, size) = if buffer == FLOATS { ("float", 4) } else { pick(rng, &INTEGERS) };
        Self { buffer, slot: pick(rng, &[0, 0, 0, 1, 2]), start: pick(rng, &[0, 0, 1, 4]), ty, size }
    }

    fn overlaps(&self, other: &Self, count: usize) -> bool {
        let start = |array: &Self| array.slot * SLOT + array.start * array.size;
        // One more, for a neighbour's element.
        let end = |array: &Self| start(array) + (count + 1) * array.size;
        self.buffer == other.buffer && start(self) < end(other) && start(other) < end(self)
    }
}

struct Launch {
    /// The output, and then two inputs.
    arrays: [Array; 3],
    range: Range,
    uses_sub_buffers: bool,
    source: String,
}

impl Launch {
    fn random(rng: &mut Rng, name: usize, arrays: &[Array], count: usize) -> Self {
        let out = pick(rng, arrays);
        let is_safe = |array: &Array| *array == out || !array.overlaps(&out, count);
        let inputs: Vec<_> = arrays.iter().copied().filter(is_safe).collect();
        let [x, y] = [(); 2].map(|()| pick(rng, &inputs));
        let mut load = |array: Array, name: &str| {
            let index = if array != out && rng.u8(..8) == 0 { pick(rng, &OTHER_INDICES) } else { "i" };
            let conversion = match (out.buffer, array.buffer) {
                (FLOATS, _) => "convert_float",
                (_, FLOATS) => "convert_uint_sat",
                _ => "(uint)",
            };
            format!("{name} = {conversion}({name}s[{name}_start + {index}])")
        };
        let (load_x, load_y) = (load(x, "x"), load(y, "y"));
        let (ty, values) =
            if out.buffer == FLOATS { ("float", &FLOAT_VALUES[..]) } else { ("uint", &INTEGER_VALUES[..]) };
        let guard = if rng.u8(..6) == 0 { "if (x > y)" } else { "" };
        let work = format!("{ty} {load_x}, {load_y}; {guard} (out + out_start)[i] = {};", pick(rng, values));
        let form = rng.usize(..FORMS.len());
        let source = format!(
            "kernel void k{name}(global {} *out, long out_start, global {} *xs, int x_start, global {} *ys, uint y_start,
                int n, float u) {{\n    {}\n}}\n",
            out.ty,
            x.ty,
            y.ty,
            FORMS[form].replace("WORK", &work)
        );
        let range = match form {
            0 => count.into(),
            1..FIRST_LOOP => Range::groups(count.next_multiple_of(32), 32),
            _ => Range::groups(32 * rng.usize(1..8), 32),
        };
        Self { arrays: [out, x, y], range, uses_sub_buffers: rng.bool(), source }
    }

    /// Gives the memory objects, which must outlive the launch's enqueueing.
    fn set_arguments(&self, kernel: &Kernel, buffers: &[Mem], count: usize) -> Result<Vec<Mem>> {
        let mut views = Vec::new();
        for (array, index) in self.arrays.iter().zip(0..) {
            let (buffer, origin) = (&buffers[array.buffer], array.slot * SLOT);
            let (view, start) = match self.uses_sub_buffers {
                true => (buffer.sub_buffer(0, origin, 2 * SLOT)?, array.start),
                false => (buffer.clone(), origin / array.size + array.start),
            };
            kernel.set_arg(2 * index, &view)?;
            let narrow = start as u32;
            kernel.set_arg(2 * index + 1, if index == 0 { &start as &dyn Arg } else { &narrow })?;
            views.push(view);
        }
        kernel.set_arg(6, &(count as i32))?;
        kernel.set_arg(7, &1.7f32).map(|()| views)
    }
}

pub fn check(s: &Session, number: u64) -> Result {
    let rng = &mut Rng::with_seed(number);
    let count = if rng.bool() { rng.usize(1..=MOST_ELEMENTS) } else { 16 * rng.usize(1..=MOST_ELEMENTS / 16) };
    let arrays: Vec<_> = (0..rng.usize(3..7)).map(|_| Array::random(rng)).collect();
    let launches: Vec<_> = (0..rng.usize(3..10)).map(|name| Launch::random(rng, name, &arrays, count)).collect();
    let source: String = launches.iter().map(|launch| launch.source.as_str()).collect();
    let program = s.context.build(&source, "-w")?;
    let kernels = (0..launches.len()).map(|name| program.kernel(&format!("k{name}"))).collect::<Result<Vec<_>>>()?;
    let float = |_| (rng.f32() - 0.5) * pick(rng, &[1.0, 1.0, 100.0, 1e-19, 1e-38]);
    let floats: Vec<f32> = (0..SLOTS * SLOT / 4).map(float).collect();
    let integers: Vec<u32> = random::bits(rng, SLOTS * SLOT / 4);

    let run = |waits_for_each: bool| -> Result<(Vec<f32>, Vec<u32>)> {
        let buffers = [s.upload(&floats)?, s.upload(&integers)?];
        for (launch, kernel) in launches.iter().zip(&kernels) {
            let _views = launch.set_arguments(kernel, &buffers, count)?;
            s.queue.launch(kernel, launch.range)?;
            if waits_for_each {
                s.queue.finish()?;
            }
        }
        Ok((s.read(&buffers[0])?, s.read(&buffers[1])?))
    };
    let (apart, together) = (run(true)?, run(false)?);
    let is_same = |a: &f32, b: &f32| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    compare_by(&together.0, &apart.0, is_same)
        .and_then(|()| compare_by(&together.1, &apart.1, u32::eq))
        .map_err(|error| error.during(format!("chain {number}, of {count} elements:\n{source}")))
}
