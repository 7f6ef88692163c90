//! The features that a device must have.

use ash::vk;

use crate::offer::Offer;
use crate::older;
use crate::physical::Physical;

/// Fails with what a device lacks.
pub(crate) fn check(physical: &Physical) -> Result<(), String> {
    let (Offer { core, v12, .. }, floats) = (&physical.offer, &physical.v12);
    if v12.buffer_device_address != vk::TRUE {
        return Err("it lacks bufferDeviceAddress, and Scoria's pointers are such addresses".into());
    }
    let required = [
        ("shaderInt8", v12.shader_int8),
        ("shaderInt16", core.shader_int16),
        ("scalarBlockLayout", v12.scalar_block_layout),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("hostQueryReset", v12.host_query_reset),
        ("timelineSemaphore", v12.timeline_semaphore),
    ];
    let lacked = required.into_iter().filter(|&(_, offered)| offered != vk::TRUE).map(|(name, _)| name);
    let missing: Vec<_> = lacked.chain(older::missing(physical)).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("it lacks {}", missing.join(", "))) }
}
