//! What some GPUs lack, as lists for `SCORIA_HIDE`. With one of them, a device that is at hand takes that GPU's paths.

/// Each is what Mesa 26 reports for that GPU, as far as it is less than lavapipe has and Scoria asks for it.
pub const PROFILES: &[(&str, &str)] = &[
    (
        "adreno-630",
        "storageBuffer8BitAccess, storageBuffer16BitAccess, shaderFloat64, shaderBufferInt64Atomics,
         shaderSharedInt64Atomics, shaderDenormPreserveFloat16, shaderDenormPreserveFloat32,
         VK_EXT_external_memory_host, VK_EXT_shader_atomic_float, VK_KHR_shader_maximal_reconvergence,
         maxComputeSharedMemorySize=32768, maxComputeWorkGroupCount=65535",
    ),
    (
        "mali-g52",
        "apiVersion=1.0, timestamps, cachedCoherentMemory, shaderFloat16, shaderFloat64,
         shaderBufferInt64Atomics, shaderSharedInt64Atomics, sparseBinding,
         VK_EXT_external_memory_host, VK_EXT_shader_atomic_float, VK_KHR_shader_maximal_reconvergence,
         maxComputeWorkGroupInvocations=256, maxComputeSharedMemorySize=32768, maxComputeWorkGroupCount=65535",
    ),
    (
        "pi-5",
        "cachedCoherentMemory, shaderInt64, shaderFloat64, shaderStorageImageWriteWithoutFormat, sparseBinding,
         VK_EXT_external_memory_host, VK_EXT_shader_atomic_float, VK_KHR_push_descriptor,
         maxComputeWorkGroupInvocations=256, maxComputeSharedMemorySize=32768, maxComputeWorkGroupCount=65535",
    ),
];
