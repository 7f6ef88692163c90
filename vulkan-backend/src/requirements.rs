//! The features that a device must have.

use ash::vk;

use crate::offer::Offer;
use crate::physical::Physical;

/// The names of the required features that a device lacks.
pub(crate) fn missing(physical: &Physical) -> Vec<&'static str> {
    let (Offer { core, v12, .. }, floats) = (&physical.offer, &physical.v12);
    let required = [
        ("bufferDeviceAddress", v12.buffer_device_address),
        ("shaderInt8", v12.shader_int8),
        ("shaderInt16", core.shader_int16),
        ("scalarBlockLayout", v12.scalar_block_layout),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("hostQueryReset", v12.host_query_reset),
        ("timelineSemaphore", v12.timeline_semaphore),
    ];
    required.into_iter().filter(|&(_, offered)| offered != vk::TRUE).map(|(name, _)| name).collect()
}
