//! What is known of a device without opening it.

pub mod arithmetic;
pub mod per_device;

use scoria_interface::{Capabilities, Denormals, FloatAtomics, Independence};
use scoria_quirks::{Quirks, Tuning};
use scoria_vulkan::{Adapter, Kind};

use self::arithmetic::Arithmetic;

use crate::base::trace;

/// No device's launches need more, and a fixed bound keeps them off the heap.
pub const MOST_PUSHED_BYTES: usize = 256;

pub struct Description {
    pub adapter: &'static Adapter,
    /// Its place in the platform's list.
    pub index: usize,
}

impl Description {
    pub fn new(adapter: &'static Adapter, index: usize) -> Self {
        Self { adapter, index }
    }

    pub fn track(&self) -> trace::Track {
        trace::Track::Device(self.index)
    }

    pub fn is_cpu(&self) -> bool {
        self.adapter.kind == Kind::Cpu
    }

    pub fn has(&self, quirk: Quirks) -> bool {
        self.adapter.quirks.contains(quirk)
    }

    pub fn tuning(&self) -> &'static Tuning {
        &self.adapter.driver.tuning
    }

    pub fn has_unified_memory(&self) -> bool {
        self.adapter.unified_memory && !scoria_settings::get().discrete
    }

    /// Whether host and device see the same bytes of shared virtual memory, without maps.
    pub fn has_fine_grained_svm(&self) -> bool {
        self.adapter.features.shared_addresses && self.has_unified_memory() && self.is_cpu()
    }

    /// `CL_DEVICE_GLOBAL_MEM_SIZE`. OpenCL asks for a largest allocation of at least 32 MiB.
    pub fn memory_bytes(&self) -> u64 {
        let most = scoria_settings::get().memory_mib.map_or(u64::MAX, |mib| u64::from(mib.max(128)) << 20);
        self.adapter.limits.memory_bytes.min(most)
    }

    /// All but the room that a display and the driver need, or the most that Vulkan allows if that is less.
    pub fn largest_allocation(&self) -> u64 {
        (self.memory_bytes() / 8 * 7).min(self.adapter.limits.allocation_bytes)
    }

    /// A kernel that uses sub-groups has all its work-items on the first axis.
    pub fn largest_group(&self) -> u32 {
        self.adapter.limits.group_invocations.min(self.adapter.limits.group_size[0])
    }

    /// The largest group of a kernel that is pinned to a sub-group size.
    pub fn largest_group_with(&self, sub_group_size: u32) -> u32 {
        let limits = &self.adapter.limits;
        self.largest_group().min(limits.group_subgroups.saturating_mul(sub_group_size.max(limits.subgroup_sizes[0])))
    }

    /// `CL_DEVICE_MEM_BASE_ADDR_ALIGN` in bytes: that of `long16`, or what an image over a sub-buffer needs.
    pub fn base_alignment(&self) -> u64 {
        self.adapter.limits.texel_buffer_alignment.max(128)
    }

    /// What Vulkan reports, with the given behaviour for what it does not.
    pub fn capabilities_with(&self, arithmetic: Arithmetic) -> Capabilities {
        let Adapter { features, limits, .. } = self.adapter;
        Capabilities {
            int64: features.int64,
            storage8: features.storage8,
            storage16: features.storage16,
            memory_model: features.memory_model,
            fp16: features.fp16,
            fp64: features.fp64 && arithmetic.fp64_denormals,
            fp32_denormals: self.fp32_denormals(arithmetic),
            denormal_instructions: arithmetic.denormal_instructions,
            fp16_rounding_mode: features.fp16_rounding_mode,
            fp32_rounding_mode: features.fp32_rounding_mode,
            fp64_rounding_mode: features.fp64_rounding_mode,
            rounding_independence: independence(features.rounding_independence),
            denormal_independence: independence(features.denormal_independence),
            fp16_denormal_mode: features.fp16_denormal_mode,
            fp64_denormal_mode: features.fp64_denormal_mode,
            fused_fma16: arithmetic.fused_fma16,
            fused_fma32: arithmetic.fused_fma32,
            fused_fma64: arithmetic.fused_fma64,
            exact_fp64_divide_sqrt: arithmetic.exact_fp64_divide_sqrt,
            int64_atomics: features.int64_atomics,
            local_int64_atomics: features.shared_int64_atomics,
            float_atomics: FloatAtomics { add32: features.fp32_atomic_add, add64: features.fp64_atomic_add },
            explicit_local_layout: features.explicit_workgroup_layout && scoria_settings::get().explicit_layout,
            maximal_reconvergence: features.maximal_reconvergence,
            integer_dot_product: features.integer_dot_product,
            sub_group_clock: features.subgroup_clock,
            device_clock: features.device_clock,
            sub_group_size: limits.subgroup_size,
            sub_group_size_bounds: limits.subgroup_sizes,
            images: features.unformatted_image_writes,
            read_write_images: features.unformatted_image_writes && features.unformatted_image_reads,
            check_bounds: false,
            push_constant_bytes: limits.push_constant_bytes.min(MOST_PUSHED_BYTES as u32),
            local_memory_bytes: limits.shared_memory_bytes,
            max_group_size: self.largest_group(),
            quirks: self.adapter.quirks,
            limits: self.adapter.driver.limits,
            tuning: self.tuning().compiler,
        }
    }

    fn fp32_denormals(&self, arithmetic: Arithmetic) -> Denormals {
        if !arithmetic.fp32_denormals {
            Denormals::MayBeFlushed
        } else if self.adapter.features.fp32_denormal_mode || self.has(Quirks::HEEDS_FP32_DENORMAL_MODE) {
            Denormals::KeptOnRequest
        } else if self.has(Quirks::KEEPS_FP32_DENORMALS) {
            Denormals::Kept
        } else {
            Denormals::MayBeFlushed
        }
    }

    /// Whether fp64 denormals are kept, if that is known without the probe.
    pub fn known_fp64_denormals(&self) -> Option<bool> {
        if !self.adapter.features.fp64 {
            Some(false)
        } else if self.adapter.features.fp64_denormal_mode || self.has(Quirks::KEEPS_FP64_DENORMALS) {
            Some(true)
        } else {
            None
        }
    }
}

fn independence(reported: scoria_vulkan::Independence) -> Independence {
    match reported {
        scoria_vulkan::Independence::ALL => Independence::All,
        scoria_vulkan::Independence::TYPE_32_ONLY => Independence::Fp32Only,
        _ => Independence::None,
    }
}
