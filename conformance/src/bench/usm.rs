//! Each kind of unified shared memory, and buffers to compare it with, under the same work.

use super::host::{check_host, host_words};
use super::{Bench, Rows};
use crate::Result;
use crate::cl::{Arg, Mem, Range, Usm, UsmHeap, UsmKind};

type Row = fn(&Arrays) -> Result;

const SMALL: usize = 1024;
const ROWS: [(&str, Row); 7] = [
    ("kernel", kernel),
    ("independent-launches", independent_launches),
    ("copy", copy),
    ("write-small", |arrays| write(arrays, SMALL)),
    ("write-large", |arrays| write(arrays, arrays.large())),
    ("read-small", |arrays| read(arrays, SMALL)),
    ("read-large", |arrays| read(arrays, arrays.large())),
];

pub fn register(rows: &mut Rows) {
    for (name, row) in ROWS {
        rows.add(format!("usm/{name}-buffer"), move |b| row(&Arrays { b, heap: None }));
        for (kind_name, kind) in UsmKind::ALL {
            rows.add(format!("usm/{name}-{kind_name}"), move |b| {
                row(&Arrays { b, heap: Some(UsmHeap::new(&b.context, b.device, kind)?) })
            });
        }
    }
}

/// Makes arrays of words, which are buffers if there is no heap.
struct Arrays<'a> {
    b: &'a Bench,
    heap: Option<UsmHeap>,
}

enum Array<'a> {
    Buffer(Mem),
    Usm(Usm<'a>),
}

impl Arrays<'_> {
    fn large(&self) -> usize {
        self.b.size(16 << 20, 1 << 20)
    }

    fn with(&self, words: &[u32]) -> Result<Array<'_>> {
        match &self.heap {
            None => self.b.upload(words).map(Array::Buffer),
            Some(heap) => heap.upload(&self.b.queue, words).map(Array::Usm),
        }
    }

    fn read(&self, array: &Array, words: &mut [u32]) -> Result {
        match array {
            Array::Buffer(buffer) => self.b.queue.read_into(buffer, 0, words),
            Array::Usm(usm) => usm.read_into(&self.b.queue, words),
        }
    }

    fn check(&self, array: &Array, count: usize, expected: impl Fn(usize) -> u32) -> Result {
        let mut words = vec![0; count];
        self.read(array, &mut words)?;
        check_host(&words, expected)
    }
}

impl Array<'_> {
    fn argument(&self) -> &dyn Arg {
        match self {
            Self::Buffer(buffer) => buffer,
            Self::Usm(usm) => usm,
        }
    }
}

fn kernel(arrays: &Arrays) -> Result {
    let words = host_words(4 * arrays.large());
    let (input, out) = (arrays.with(&words)?, arrays.with(&words)?);
    let source = "kernel void k(global const uint *in, global uint *out) {
        out[get_global_id(0)] = in[get_global_id(0)] ^ 5;
    }";
    arrays.b.measure_source(source, words.len(), &[input.argument(), out.argument()])?;
    arrays.check(&out, words.len(), |i| words[i] ^ 5)
}

/// Eight launches that each leave most of a GPU idle.
fn independent_launches(arrays: &Arrays) -> Result {
    let source = "kernel void k(global uint *out, uint turns) {
        uint state = get_global_id(0);
        for (uint turn = 0; turn < turns; turn++) state = state * state + 3;
        out[get_global_id(0)] = state;
    }";
    let (b, turns) = (arrays.b, arrays.b.size(20_000u32, 200));
    let (kernel, outs) = (b.kernel(source, "")?, (0..8).map(|_| arrays.with(&[0; 64])).collect::<Result<Vec<_>>>()?);
    b.measure(|| {
        outs.iter().try_for_each(|out| b.queue.run(&kernel, Range::groups(64, 64), &[out.argument(), &turns]))?;
        b.queue.finish()
    })?;
    let last = |i| (0..turns).fold(i as u32, |state, _| state.wrapping_mul(state).wrapping_add(3));
    outs.iter().try_for_each(|out| arrays.check(out, 64, last))
}

fn copy(arrays: &Arrays) -> Result {
    let (queue, size) = (&arrays.b.queue, 4 * arrays.large());
    let words = host_words(size);
    let ends = [arrays.with(&words)?, arrays.with(&vec![0; words.len()])?];
    arrays.b.measure(|| match &ends {
        [Array::Buffer(from), Array::Buffer(to)] => queue.copy(from, 0, to, 0, size).and_then(|()| queue.finish()),
        [Array::Usm(from), Array::Usm(to)] => to.copy_from(queue, **from, size, true),
        _ => unreachable!("both are of one kind"),
    })?;
    arrays.check(&ends[1], words.len(), |i| words[i])
}

fn write(arrays: &Arrays, count: usize) -> Result {
    let (queue, words, array) = (&arrays.b.queue, host_words(4 * count), arrays.with(&vec![0; count])?);
    arrays.b.measure(|| match &array {
        Array::Buffer(buffer) => queue.write(buffer, 0, &words),
        Array::Usm(usm) => usm.write(queue, &words),
    })?;
    arrays.check(&array, count, |i| words[i])
}

fn read(arrays: &Arrays, count: usize) -> Result {
    let (words, mut seen) = (host_words(4 * count), vec![0; count]);
    let array = arrays.with(&words)?;
    arrays.b.measure(|| arrays.read(&array, &mut seen))?;
    check_host(&seen, |i| words[i])
}
