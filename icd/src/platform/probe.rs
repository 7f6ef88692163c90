//! The kernel of `probe.cl`, which finds out what Vulkan does not say of a device's arithmetic.

use scoria_client::Key;
use scoria_interface::DenormalInstructions;
use scoria_settings::Assumption;
use scoria_vulkan::{Allocation, QueueKind};

use crate::base::error::Result;
use crate::device::Description;
use crate::device::arithmetic::Arithmetic;
use crate::engine::Engine;
use crate::shader::grid::NdRange;
use crate::shader::own_kernels;

/// How many divisions and square roots the probe checks.
const PROBED_PAIRS: usize = 2048;
/// Where their operands start.
const FIRST_PAIR: usize = 9;

fn key(device: &Description) -> Key {
    let adapter = device.adapter;
    let hidden = scoria_settings::get().hide.as_deref().unwrap_or_default().as_bytes();
    Key::new(&[b"arithmetic", &adapter.uuid, &adapter.pipeline_cache_uuid, adapter.driver_info.as_bytes(), hidden])
}

/// What an earlier process found, or what the settings say.
pub fn recall(device: &Description) -> Option<Arithmetic> {
    match scoria_settings::get().arithmetic {
        Some(Assumption::Best) => Some(Arithmetic::BEST),
        Some(Assumption::Worst) => Some(Arithmetic::default()),
        None => scoria_interface::decode(&scoria_client::load_cached(key(device))?),
    }
}

/// Finds out how the device rounds, or recalls it without opening the device.
pub fn arithmetic(device: &Description, open: impl Fn() -> Result<&'static Engine>) -> Arithmetic {
    if let Some(known) = recall(device) {
        return known;
    }
    let (adapter, key) = (device.adapter, key(device));
    // A driver may refuse the mode that keeps fp32 denormals, where it does not offer that.
    match measure(device, &open, true).or_else(|_| measure(device, &open, false)) {
        Ok(seen) => {
            log::info!("{}: {seen:?}", adapter.name);
            scoria_client::store_cached(key, move || Some(scoria_interface::encode(&seen)));
            seen
        }
        Err(error) => {
            log::info!("{} could not be probed: {}", adapter.name, error.reason);
            Arithmetic::default()
        }
    }
}

fn measure(
    device: &Description,
    open: impl Fn() -> Result<&'static Engine>,
    fp32_denormals: bool,
) -> Result<Arithmetic> {
    let hopeful = Arithmetic { fp32_denormals, denormal_instructions: Default::default(), ..Arithmetic::BEST };
    // Another thread may be opening the device meanwhile.
    let kernels = own_kernels::compile(include_str!("probe.cl"), device.capabilities_with(hopeful))?;
    let engine = open()?;
    let shaders = own_kernels::load(engine, kernels);
    let operands = probe_operands();
    let bytes: Vec<u8> = operands.iter().flat_map(|operand| operand.to_le_bytes()).collect();
    let (input, output) = (engine.stage(&bytes)?, engine.stage(&vec![0; bytes.len()])?);
    let values = [input.region().address, output.region().address, PROBED_PAIRS as u64];
    engine.run_aside(QueueKind::Compute, |encoder| {
        own_kernels::launch(encoder, &shaders[0], NdRange::SINGLE_ITEM, &values, [input.region(), output.region()])
    })?;
    let results = read_words(&output);
    let is_exact = |(pair, got): (&[u64], &[u64])| {
        let (a, b) = (f64::from_bits(pair[0]), f64::from_bits(pair[1]));
        got == [(a / b).to_bits(), a.sqrt().to_bits()]
    };
    let keeps = fp32_denormals && results[4] & 1 == 1;
    let [multiply_add, divide, roots, exp2] = [1, 2, 3, 4].map(|bit| keeps && results[4] >> bit & 1 == 1);
    Ok(Arithmetic {
        fp32_denormals: keeps,
        denormal_instructions: DenormalInstructions { multiply_add, divide, roots, exp2 },
        fused_fma32: results[0] != 0,
        fused_fma16: results[1] != 0,
        fused_fma64: results[2] != 0,
        fp64_denormals: results[3] == operands[4] / 2,
        exact_fp64_divide_sqrt: operands[FIRST_PAIR..].chunks(2).zip(results[FIRST_PAIR..].chunks(2)).all(is_exact),
    })
}

/// The contents of pinned memory that the device has finished writing, as 64-bit words.
fn read_words(allocation: &Allocation) -> Vec<u64> {
    let words = allocation.region().size as usize / 8;
    // SAFETY: the allocation is aligned and this long.
    allocation
        .host()
        .map_or(Vec::new(), |host| unsafe { std::slice::from_raw_parts(host.as_ptr().cast(), words) }.into())
}

/// For each precision, an `x` and the negated, rounded `x * x`, which cancel unless `fma` is fused. Then a denormal
/// and a half, the floats that `probe.cl` names, and pairs of positive numbers from the whole range, denormals included.
fn probe_operands() -> Vec<u64> {
    let (single, double) = (1.0 + 2f32.powi(-13), 1.0 + 2f64.powi(-28));
    let floats = u64::from(single.to_bits()) | u64::from((-(single * single)).to_bits()) << 32;
    // 1 + 2^-6 and -(1 + 2^-5).
    let halves = 0x3c10 | 0xbc20 << 16;
    let mut operands =
        vec![floats, halves, double.to_bits(), (-(double * double)).to_bits(), 1 << 40, 0.5f64.to_bits()];
    let tiny = 2f32.powi(-70);
    let floats = [[tiny * tiny, tiny], [2f32.powi(127), -140.0], [0.0, f32::MIN_POSITIVE.next_down()]];
    operands.extend(floats.map(|[low, high]| u64::from(low.to_bits()) | u64::from(high.to_bits()) << 32));
    let scattered = |index: u64| index.wrapping_pow(3).wrapping_mul(0x9e37_79b9_7f4a_7c15) % f64::MAX.to_bits() + 1;
    operands.extend((1..=2 * PROBED_PAIRS as u64).map(scattered));
    operands
}
