//! The execution modes that make floating point behave as OpenCL asks.

use scoria_interface::{Denormals, Independence};
use scoria_quirks::Quirks;
use spirv::{Capability, ExecutionMode};

use super::Emitter;

/// Each list of three is for these.
const WIDTHS: [u32; 3] = [16, 32, 64];

impl Emitter<'_> {
    pub fn set_float_modes(&mut self) {
        let device = self.device;
        let (half, double) = (self.out.has(Capability::Float16), self.out.has(Capability::Float64));
        self.set_mode(
            Capability::SignedZeroInfNanPreserve,
            ExecutionMode::SignedZeroInfNanPreserve,
            [half, true, double],
        );

        let single = device.fp32_denormals == Denormals::KeptOnRequest;
        let unpacks = self.unpacks_halves && !device.has(Quirks::CONVERTS_FP16_DENORMALS);
        let offered = [device.fp16_denormal_mode, single, device.fp64_denormal_mode];
        let widths = tied([half || unpacks, single, double], offered, device.denormal_independence);
        self.set_mode(Capability::DenormPreserve, ExecutionMode::DenormPreserve, widths);

        let must_ask = !device.has(Quirks::ROUNDS_TO_EVEN_UNASKED);
        let offered = [device.fp16_rounding_mode, device.fp32_rounding_mode, device.fp64_rounding_mode];
        let widths = tied([half, must_ask, must_ask && double], offered, device.rounding_independence);
        self.set_mode(Capability::RoundingModeRTE, ExecutionMode::RoundingModeRTE, widths);
    }

    fn set_mode(&mut self, capability: Capability, mode: ExecutionMode, widths: [bool; 3]) {
        for (bits, _) in WIDTHS.into_iter().zip(widths).filter(|&(_, is_set)| is_set) {
            self.out.require(capability);
            self.out.set_mode(mode, &[bits]);
        }
    }
}

/// The widths that get a mode: those that want it, and those that the device cannot treat differently from them.
fn tied(wanted: [bool; 3], offered: [bool; 3], independence: Independence) -> [bool; 3] {
    let [half, single, double] = [0, 1, 2].map(|index| wanted[index] && offered[index]);
    let needed = match independence {
        Independence::All => [half, single, double],
        Independence::Fp32Only => [half || double, single, half || double],
        Independence::None => [half || single || double; 3],
    };
    [0, 1, 2].map(|index| needed[index] && offered[index])
}
