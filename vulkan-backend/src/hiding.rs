//! `SCORIA_HIDE`, which makes a device seem to have less than it has.
//!
//! What is hidden is not enabled either, so the validation layers report its use.

use ash::vk;
use scoria_quirks::PROFILES;

use crate::physical::Physical;

/// The words of the setting, with each profile replaced by its own.
pub(crate) fn words() -> Vec<&'static str> {
    let split = |list: &'static str| list.split(',').map(str::trim).filter(|word| !word.is_empty());
    let expand = |word| split(PROFILES.iter().find(|profile| profile.0 == word).map_or(word, |profile| profile.1));
    split(scoria_settings::get().hide.as_deref().unwrap_or_default()).flat_map(expand).collect()
}

/// The version that `apiVersion=1.0` or `apiVersion=1.1` asks for.
pub(crate) fn api_version() -> Option<u32> {
    words().into_iter().filter_map(version_in).min()
}

fn version_in(word: &str) -> Option<u32> {
    match word {
        "apiVersion=1.0" => Some(vk::API_VERSION_1_0),
        "apiVersion=1.1" => Some(vk::API_VERSION_1_1),
        _ => None,
    }
}

/// Applies the words that name a feature or a limit. Fails with the first that names nothing.
pub(crate) fn apply(physical: &mut Physical) -> Result<(), &'static str> {
    for word in words() {
        let is_known = match word.split_once('=') {
            Some((name, value)) => version_in(word).is_some() || lower(physical, name, value).is_some(),
            // Extensions are gone before the features are read.
            None => word.starts_with("VK_") || hide(physical, word),
        };
        if !is_known {
            return Err(word);
        }
    }
    Ok(())
}

/// Hides a feature, and those that make no sense without it.
fn hide(physical: &mut Physical, name: &str) -> bool {
    let Physical { offer, v12: floats, families, memory, models_host_cache, .. } = physical;
    let (core, v11, v12) = (&mut offer.core, &mut offer.v11, &mut offer.v12);
    let flags: &mut [&mut vk::Bool32] = match name {
        "shaderInt8" => &mut [&mut v12.shader_int8],
        "shaderInt16" => &mut [&mut core.shader_int16],
        "shaderInt64" => {
            &mut [&mut core.shader_int64, &mut v12.shader_buffer_int64_atomics, &mut v12.shader_shared_int64_atomics]
        }
        "shaderFloat16" => &mut [&mut v12.shader_float16],
        "shaderFloat64" => &mut [&mut core.shader_float64],
        "storageBuffer8BitAccess" => &mut [
            &mut v12.storage_buffer8_bit_access,
            &mut v12.uniform_and_storage_buffer8_bit_access,
            &mut v12.storage_push_constant8,
        ],
        "storageBuffer16BitAccess" => &mut [
            &mut v11.storage_buffer16_bit_access,
            &mut v11.uniform_and_storage_buffer16_bit_access,
            &mut v11.storage_push_constant16,
        ],
        "bufferDeviceAddress" => &mut [&mut v12.buffer_device_address],
        "vulkanMemoryModel" => &mut [
            &mut v12.vulkan_memory_model,
            &mut v12.vulkan_memory_model_device_scope,
            &mut v12.vulkan_memory_model_availability_visibility_chains,
        ],
        "shaderBufferInt64Atomics" => &mut [&mut v12.shader_buffer_int64_atomics],
        "shaderSharedInt64Atomics" => &mut [&mut v12.shader_shared_int64_atomics],
        "shaderSubgroupExtendedTypes" => &mut [&mut v12.shader_subgroup_extended_types],
        "shaderStorageImageReadWithoutFormat" => &mut [&mut core.shader_storage_image_read_without_format],
        "shaderStorageImageWriteWithoutFormat" => &mut [&mut core.shader_storage_image_write_without_format],
        "sparseBinding" => &mut [&mut core.sparse_binding],
        "shaderDenormPreserveFloat16" => &mut [&mut floats.shader_denorm_preserve_float16],
        "shaderDenormPreserveFloat32" => &mut [&mut floats.shader_denorm_preserve_float32],
        "shaderDenormPreserveFloat64" => &mut [&mut floats.shader_denorm_preserve_float64],
        "shaderRoundingModeRTEFloat16" => &mut [&mut floats.shader_rounding_mode_rte_float16],
        "shaderRoundingModeRTEFloat32" => &mut [&mut floats.shader_rounding_mode_rte_float32],
        "shaderRoundingModeRTEFloat64" => &mut [&mut floats.shader_rounding_mode_rte_float64],
        "timestamps" => {
            families.iter_mut().for_each(|family| family.timestamp_valid_bits = 0);
            return true;
        }
        // What is left is uncached, or else acts as if it were not coherent.
        "cachedCoherentMemory" => {
            memory.memory_types.iter_mut().for_each(|it| it.property_flags &= !vk::MemoryPropertyFlags::HOST_CACHED);
            *models_host_cache = true;
            return true;
        }
        _ => return false,
    };
    flags.iter_mut().for_each(|flag| **flag = vk::FALSE);
    true
}

/// Lowers a limit to a value, unless it is lower already.
fn lower(physical: &mut Physical, name: &str, value: &str) -> Option<()> {
    let core = &mut physical.core.limits;
    let most: u32 = value.parse().ok().filter(|&most| most > 0)?;
    let limits: Vec<&mut u32> = match name {
        "maxComputeWorkGroupInvocations" => {
            core.max_compute_work_group_size.iter_mut().chain([&mut core.max_compute_work_group_invocations]).collect()
        }
        "maxComputeWorkGroupCount" => core.max_compute_work_group_count.iter_mut().collect(),
        "maxComputeSharedMemorySize" => vec![&mut core.max_compute_shared_memory_size],
        "maxPushConstantsSize" => vec![&mut core.max_push_constants_size],
        "subTexelPrecisionBits" => vec![&mut core.sub_texel_precision_bits],
        "timestampValidBits" => physical.families.iter_mut().map(|family| &mut family.timestamp_valid_bits).collect(),
        _ => return None,
    };
    limits.into_iter().for_each(|limit| *limit = most.min(*limit));
    Some(())
}
