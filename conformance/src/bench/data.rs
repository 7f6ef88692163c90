//! Inputs of any size that cost almost nothing to make, and checks of a sample of an output.

use std::fmt::Debug;
use std::ops::Index;

use bytemuck::Pod;

use super::Bench;
use crate::cl::{Arg, Kernel, Mem, Range};
use crate::random::Rng;
use crate::{Result, compare_by, is_near};

/// A buffer of random values that repeat with a prime period, so that the host knows each without holding all.
pub struct Input<T> {
    pub buffer: Mem,
    period: Vec<T>,
}

impl<T> Index<usize> for Input<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.period[index % self.period.len()]
    }
}

impl<T> Arg for Input<T> {
    fn set(&self, kernel: &Kernel, index: u32) -> Result {
        self.buffer.set(kernel, index)
    }
}

impl Input<f32> {
    /// An element at the precision of the references.
    pub fn real(&self, index: usize) -> f64 {
        self[index].into()
    }
}

impl Bench {
    pub fn input<T: Pod>(&self, count: usize, mut value: impl FnMut(&mut Rng) -> T) -> Result<Input<T>> {
        const PERIOD: usize = 262_147;
        let mut rng = self.next_rng();
        let period: Vec<_> = (0..count.min(PERIOD)).map(|_| value(&mut rng)).collect();
        let (buffer, size) = (self.output::<T>(count)?, count * size_of::<T>());
        self.queue.write(&buffer, 0, &period)?;
        let mut filled = size_of_val(period.as_slice());
        while filled < size {
            self.queue.copy(&buffer, 0, &buffer, filled, filled.min(size - filled))?;
            filled *= 2;
        }
        Ok(Input { buffer, period })
    }

    /// Floats from 0 to 1.
    pub fn floats(&self, count: usize) -> Result<Input<f32>> {
        self.input(count, Rng::f32)
    }

    pub fn bytes(&self, count: usize) -> Result<Input<u8>> {
        self.input(count, |rng| rng.u8(..))
    }

    pub fn words(&self, count: usize) -> Result<Input<u32>> {
        self.input(count, |rng| rng.u32(..))
    }

    /// A buffer of zeros, so that what an earlier row left in its memory cannot pass a check.
    pub fn output<T: Pod>(&self, count: usize) -> Result<Mem> {
        self.zeros::<T>(count)
    }

    /// Builds the kernel `k` and times it.
    pub fn measure_source(&self, source: &str, range: impl Into<Range>, arguments: &[&dyn Arg]) -> Result {
        let kernel = self.kernel(source, "-cl-std=CL3.0")?;
        kernel.set_args(arguments)?;
        self.measure_kernel(&kernel, range)
    }

    /// Checks a run of elements at each end of a buffer, and two between.
    pub fn check<T: Pod + PartialEq + Debug>(&self, buffer: &Mem, expected: impl Fn(usize) -> T) -> Result {
        self.check_by(buffer, expected, T::eq)
    }

    /// Like [`Self::check`], for floats, with the tolerance of [`is_near`].
    pub fn check_near(&self, buffer: &Mem, tolerance: f64, expected: impl Fn(usize) -> f64) -> Result {
        self.check_by(buffer, expected, |&actual: &f32, &expected| is_near(actual.into(), expected, tolerance))
    }

    pub fn check_by<T: Pod + Debug, E: Debug>(
        &self,
        buffer: &Mem,
        expected: impl Fn(usize) -> E,
        agree: impl Fn(&T, &E) -> bool,
    ) -> Result {
        let count = buffer.size()? / size_of::<T>();
        let run = count.min(20);
        [0, 37, 61, 101].map(|part| (count - run) * part / 101).into_iter().try_for_each(|first| {
            let expected: Vec<_> = (first..first + run).map(&expected).collect();
            compare_by(&self.queue.read_part(buffer, first, run)?, &expected, &agree)
                .map_err(|error| error.during(format!("from element {first}")))
        })
    }
}
