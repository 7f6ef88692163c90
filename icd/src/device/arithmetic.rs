//! What only running a kernel can tell of a device.

use scoria_interface::DenormalInstructions;
use serde::{Deserialize, Serialize};

/// What a device's arithmetic was seen to do. The default assumes the worst.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Arithmetic {
    pub fused_fma16: bool,
    pub fused_fma32: bool,
    pub fused_fma64: bool,
    /// By addition, multiplication, `fma`, comparison, rounding and conversion.
    pub fp32_denormals: bool,
    pub denormal_instructions: DenormalInstructions,
    pub fp64_denormals: bool,
    pub exact_fp64_divide_sqrt: bool,
}

impl Arithmetic {
    /// All that the probe can find.
    pub const BEST: Self = Self {
        fused_fma16: true,
        fused_fma32: true,
        fused_fma64: true,
        fp32_denormals: true,
        denormal_instructions: DenormalInstructions { multiply_add: true, divide: true, roots: true, exp2: true },
        fp64_denormals: true,
        exact_fp64_divide_sqrt: true,
    };
}
