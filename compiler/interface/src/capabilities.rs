//! The differences between devices. The compiler and `clGetDeviceInfo` both read them from here.

use scoria_quirks::{CompilerTuning, Driver, OFFLINE_DRIVER, Quirks, ShaderLimits};
use serde::{Deserialize, Serialize};

/// What a Vulkan device offers beyond the features that Scoria requires of all, and what is known of its driver.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Capabilities {
    /// `shaderInt64`.
    pub int64: bool,
    /// `storageBuffer8BitAccess`.
    pub storage8: bool,
    /// `storageBuffer16BitAccess`.
    pub storage16: bool,
    /// `vulkanMemoryModel`, with `vulkanMemoryModelDeviceScope`.
    pub memory_model: bool,
    /// `shaderFloat16`, with `shaderSignedZeroInfNanPreserveFloat16`.
    pub fp16: bool,
    /// `shaderFloat64`, with `shaderSignedZeroInfNanPreserveFloat64`, on a device that keeps fp64 denormals.
    pub fp64: bool,
    pub fp32_denormals: Denormals,
    /// Which of the device's other instructions were seen to handle them.
    pub denormal_instructions: DenormalInstructions,
    /// `shaderDenormPreserveFloat16`.
    pub fp16_denormal_mode: bool,
    /// `shaderDenormPreserveFloat64`.
    pub fp64_denormal_mode: bool,
    /// `shaderRoundingModeRTEFloat16`.
    pub fp16_rounding_mode: bool,
    /// `shaderRoundingModeRTEFloat32`.
    pub fp32_rounding_mode: bool,
    /// `shaderRoundingModeRTEFloat64`.
    pub fp64_rounding_mode: bool,
    /// `roundingModeIndependence`.
    pub rounding_independence: Independence,
    /// `denormBehaviorIndependence`.
    pub denormal_independence: Independence,
    /// Whether `Fma` was seen to round once, in each precision.
    pub fused_fma16: bool,
    pub fused_fma32: bool,
    pub fused_fma64: bool,
    /// Whether fp64 `OpFDiv` and `Sqrt` were seen to round correctly.
    pub exact_fp64_divide_sqrt: bool,
    /// `shaderBufferInt64Atomics`.
    pub int64_atomics: bool,
    /// `shaderSharedInt64Atomics`. Without it they take a lock.
    pub local_int64_atomics: bool,
    pub float_atomics: FloatAtomics,
    /// `VK_KHR_workgroup_memory_explicit_layout`, with its scalar layout and 8- and 16-bit access features.
    pub explicit_local_layout: bool,
    /// `VK_KHR_shader_maximal_reconvergence`.
    pub maximal_reconvergence: bool,
    /// `shaderIntegerDotProduct`.
    pub integer_dot_product: bool,
    /// `shaderSubgroupClock`.
    pub sub_group_clock: bool,
    /// `shaderDeviceClock`.
    pub device_clock: bool,
    /// The size that pipelines which use sub-groups are pinned to, unless the kernel requires another. With 1, no
    /// sub-group instruction is used.
    pub sub_group_size: u32,
    /// The smallest and largest that a pipeline can be pinned to.
    pub sub_group_size_bounds: [u32; 2],
    /// `shaderStorageImageWriteWithoutFormat`.
    pub images: bool,
    /// Whether storage images can also be read without a format.
    pub read_write_images: bool,
    /// `SCORIA_CHECK`. It is here so that code with and without the checks is never confused.
    pub check_bounds: bool,
    /// `maxPushConstantsSize`.
    pub push_constant_bytes: u32,
    /// `maxComputeSharedMemorySize`.
    pub local_memory_bytes: u32,
    /// `maxComputeWorkGroupInvocations`.
    pub max_group_size: u32,
    pub quirks: Quirks,
    pub limits: ShaderLimits,
    pub tuning: CompilerTuning,
}

/// What a device's arithmetic does with denormals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Denormals {
    MayBeFlushed,
    Kept,
    /// Under the execution mode `DenormPreserve`.
    KeptOnRequest,
}

/// Which precisions may have an execution mode that the others lack.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Independence {
    All,
    /// fp16 and fp64 must agree.
    Fp32Only,
    None,
}

/// These may flush even where addition and multiplication do not. The library works round each as far as it can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DenormalInstructions {
    /// `Fma`. No way round it is both exact and quick.
    pub multiply_add: bool,
    pub divide: bool,
    /// `Sqrt` and `InverseSqrt`.
    pub roots: bool,
    pub exp2: bool,
}

/// The `VK_EXT_shader_atomic_float` additions that work on both buffers and shared memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FloatAtomics {
    pub add32: bool,
    pub add64: bool,
}

/// An extension or feature, and its version as major, minor and patch.
pub type Versioned = (&'static str, [u32; 3]);

const V1: [u32; 3] = [1, 0, 0];

impl Capabilities {
    /// That of a kernel which calls Intel's sub-group functions and requires no size. OpenCV and CLBlast assume it.
    /// It is also the least into which wider sub-groups are split.
    pub const INTEL_SUB_GROUP_SIZE: u32 = 8;

    /// The same device under another driver.
    pub fn under(self, driver: &Driver) -> Self {
        Self { quirks: driver.quirks, limits: driver.limits, tuning: driver.tuning.compiler, ..self }
    }

    pub fn has(&self, quirk: Quirks) -> bool {
        self.quirks.contains(quirk)
    }

    pub fn keeps_fp32_denormals(&self) -> bool {
        self.fp32_denormals != Denormals::MayBeFlushed
    }

    pub fn flushes_only_multiply_adds(&self) -> bool {
        self.keeps_fp32_denormals() && self.fused_fma32 && !self.denormal_instructions.multiply_add
    }

    /// The extensions that kernels can see. The driver adds those that concern only the host API.
    pub fn extensions(&self) -> Vec<Versioned> {
        let has_intel_sub_groups = self.sub_group_sizes().contains(&Self::INTEL_SUB_GROUP_SIZE);
        let all = [
            ("cl_khr_byte_addressable_store", V1, true),
            ("cl_khr_global_int32_base_atomics", V1, true),
            ("cl_khr_global_int32_extended_atomics", V1, true),
            ("cl_khr_local_int32_base_atomics", V1, true),
            ("cl_khr_local_int32_extended_atomics", V1, true),
            ("cl_khr_int64_base_atomics", V1, self.int64_atomics),
            ("cl_khr_int64_extended_atomics", V1, self.int64_atomics),
            ("cl_khr_fp16", V1, self.fp16),
            ("cl_khr_fp64", V1, self.fp64),
            ("cl_khr_3d_image_writes", V1, self.images),
            ("cl_khr_depth_images", V1, self.images),
            ("cl_khr_srgb_image_writes", V1, self.images),
            ("cl_khr_subgroups", V1, self.has(Quirks::SUB_GROUP_PROGRESS)),
            ("cl_khr_subgroup_extended_types", V1, true),
            ("cl_khr_subgroup_non_uniform_vote", V1, true),
            ("cl_khr_subgroup_ballot", V1, true),
            ("cl_khr_subgroup_non_uniform_arithmetic", V1, true),
            ("cl_khr_subgroup_shuffle", V1, true),
            ("cl_khr_subgroup_shuffle_relative", V1, true),
            ("cl_khr_subgroup_clustered_reduce", V1, true),
            ("cl_khr_subgroup_rotate", V1, true),
            ("cl_khr_work_group_uniform_arithmetic", V1, true),
            ("cl_khr_kernel_clock", V1, self.sub_group_clock || self.device_clock),
            ("cl_khr_integer_dot_product", [2, 0, 0], true),
            ("cl_khr_extended_bit_ops", V1, true),
            ("cl_khr_expect_assume", V1, true),
            ("cl_khr_extended_async_copies", V1, true),
            ("cl_khr_async_work_group_copy_fence", V1, true),
            ("cl_ext_float_atomics", V1, true),
            ("cl_ext_cxx_for_opencl", V1, true),
            ("cl_intel_required_subgroup_size", V1, true),
            ("cl_intel_subgroups", V1, has_intel_sub_groups),
            ("cl_intel_subgroups_char", V1, has_intel_sub_groups),
            ("cl_intel_subgroups_short", [1, 1, 0], has_intel_sub_groups),
            ("cl_intel_subgroups_long", V1, has_intel_sub_groups),
            ("cl_intel_subgroup_local_block_io", V1, has_intel_sub_groups),
            ("cl_intel_spirv_subgroups", V1, has_intel_sub_groups),
            ("cl_arm_printf", [2, 0, 0], true),
        ];
        all.into_iter().filter(|&(_, _, offered)| offered).map(|(name, version, _)| (name, version)).collect()
    }

    /// How many work-items may run in step, given the size of a sub-group. A GPU without usable ones still runs several.
    pub fn in_step(sub_group_size: u32) -> u32 {
        if sub_group_size == 1 { 16 } else { sub_group_size }
    }

    /// The sizes that a kernel can require, smallest first.
    pub fn sub_group_sizes(&self) -> Vec<u32> {
        let [smallest, largest] = self.sub_group_size_bounds;
        let sizes = (smallest.min(Self::INTEL_SUB_GROUP_SIZE).ilog2()..=largest.ilog2()).map(|power| 1 << power);
        // A part of a split sub-group has its ballot in one word.
        sizes.filter(|&size| size <= 32 || size >= smallest).collect()
    }

    /// The optional OpenCL C 3.0 features.
    pub fn features(&self) -> Vec<Versioned> {
        let fp64_atomics = self.fp64 && self.int64_atomics;
        let all = [
            ("__opencl_c_int64", true),
            ("__opencl_c_fp64", self.fp64),
            ("__opencl_c_images", self.images),
            ("__opencl_c_3d_image_writes", self.images),
            ("__opencl_c_read_write_images", self.read_write_images),
            ("__opencl_c_generic_address_space", true),
            ("__opencl_c_program_scope_global_variables", true),
            ("__opencl_c_pipes", true),
            ("__opencl_c_subgroups", true),
            ("__opencl_c_work_group_collective_functions", true),
            ("__opencl_c_atomic_order_acq_rel", true),
            ("__opencl_c_atomic_order_seq_cst", true),
            ("__opencl_c_atomic_scope_device", true),
            ("__opencl_c_atomic_scope_all_devices", true),
            ("__opencl_c_integer_dot_product_input_4x8bit", true),
            ("__opencl_c_integer_dot_product_input_4x8bit_packed", true),
            ("__opencl_c_kernel_clock_scope_device", self.device_clock),
            ("__opencl_c_kernel_clock_scope_work_group", self.device_clock),
            ("__opencl_c_kernel_clock_scope_sub_group", self.sub_group_clock),
            ("__opencl_c_ext_fp32_global_atomic_add", true),
            ("__opencl_c_ext_fp32_local_atomic_add", true),
            ("__opencl_c_ext_fp32_global_atomic_min_max", true),
            ("__opencl_c_ext_fp32_local_atomic_min_max", true),
            ("__opencl_c_ext_fp64_global_atomic_add", fp64_atomics),
            ("__opencl_c_ext_fp64_local_atomic_add", fp64_atomics),
            ("__opencl_c_ext_fp64_global_atomic_min_max", fp64_atomics),
            ("__opencl_c_ext_fp64_local_atomic_min_max", fp64_atomics),
        ];
        all.into_iter().filter(|&(_, offered)| offered).map(|(name, _)| (name, [3, 0, 0])).collect()
    }
}

/// A well-equipped desktop GPU: the target of offline compilation.
impl Default for Capabilities {
    fn default() -> Self {
        Self {
            int64: true,
            storage8: true,
            storage16: true,
            memory_model: true,
            fp16: true,
            fp64: true,
            fp32_denormals: Denormals::KeptOnRequest,
            denormal_instructions: DenormalInstructions { divide: true, ..DenormalInstructions::default() },
            fp16_denormal_mode: false,
            fp64_denormal_mode: false,
            fp16_rounding_mode: false,
            fp32_rounding_mode: false,
            fp64_rounding_mode: false,
            rounding_independence: Independence::All,
            denormal_independence: Independence::All,
            fused_fma16: true,
            fused_fma32: true,
            fused_fma64: true,
            exact_fp64_divide_sqrt: true,
            int64_atomics: true,
            local_int64_atomics: true,
            float_atomics: FloatAtomics::default(),
            explicit_local_layout: true,
            maximal_reconvergence: false,
            integer_dot_product: false,
            sub_group_clock: true,
            device_clock: true,
            sub_group_size: 32,
            sub_group_size_bounds: [32; 2],
            images: true,
            read_write_images: true,
            check_bounds: false,
            push_constant_bytes: 128,
            local_memory_bytes: 48 << 10,
            max_group_size: 1024,
            quirks: OFFLINE_DRIVER.quirks,
            limits: OFFLINE_DRIVER.limits,
            tuning: OFFLINE_DRIVER.tuning.compiler,
        }
    }
}
