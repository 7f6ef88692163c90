//! The features that a device must have.

use ash::vk;

use crate::offer::Offer;
use crate::physical::Physical;

/// The names of the required features that a device lacks.
pub(crate) fn missing(physical: &Physical) -> Vec<&'static str> {
    let (Offer { core, v11, v12, .. }, floats) = (&physical.offer, &physical.v12);
    let required = [
        ("bufferDeviceAddress", v12.buffer_device_address),
        ("shaderInt8", v12.shader_int8),
        ("shaderInt16", core.shader_int16),
        ("shaderInt64", core.shader_int64),
        ("storageBuffer8BitAccess", v12.storage_buffer8_bit_access),
        ("storageBuffer16BitAccess", v11.storage_buffer16_bit_access),
        ("scalarBlockLayout", v12.scalar_block_layout),
        ("shaderSignedZeroInfNanPreserveFloat32", floats.shader_signed_zero_inf_nan_preserve_float32),
        ("hostQueryReset", v12.host_query_reset),
        ("timelineSemaphore", v12.timeline_semaphore),
        ("vulkanMemoryModel", v12.vulkan_memory_model),
        ("vulkanMemoryModelDeviceScope", v12.vulkan_memory_model_device_scope),
    ];
    required.into_iter().filter(|&(_, offered)| offered != vk::TRUE).map(|(name, _)| name).collect()
}
