//! Which of a vendor's chips a device is, for that vendor's device queries. Vulkan does not say, so the answers come
//! from what it does say, and err low.

use ash::{amd, khr, vk};
use scoria_quirks::Quirks;

use crate::physical::Physical;

/// NVIDIA gives each chip a run of PCI device ids. Each row holds from its id to the next row's, and has the lowest
/// compute capability found there.
const COMPUTE_CAPABILITIES: [(u32, [u32; 2]); 19] = [
    (0, [3, 0]),
    (0x1340, [5, 0]),
    (0x13c0, [5, 2]),
    (0x15f0, [6, 0]),
    (0x1600, [5, 0]),
    (0x17c0, [5, 2]),
    (0x1b00, [6, 1]),
    (0x1d80, [7, 0]),
    (0x1e00, [7, 5]),
    (0x2080, [8, 0]),
    (0x2100, [7, 5]),
    (0x2200, [8, 6]),
    (0x2300, [9, 0]),
    (0x2380, [8, 6]),
    (0x2680, [8, 9]),
    (0x2900, [10, 0]),
    (0x2b80, [12, 0]),
    // Later chips.
    (0x3000, [10, 0]),
    // Tegra's ids are not PCI's.
    (0x1_0000, [5, 3]),
];

#[derive(Clone, Copy, Debug)]
pub enum Chip {
    Nvidia { compute_capability: [u32; 2] },
    Amd { graphics_ip: [u32; 2], simds_per_unit: u32 },
}

impl Chip {
    pub(crate) fn of(physical: &Physical, quirks: Quirks) -> Option<Self> {
        if quirks.contains(Quirks::NV_ATTRIBUTE_QUERIES) {
            Some(Self::Nvidia { compute_capability: compute_capability(physical.core.device_id) })
        } else if quirks.contains(Quirks::AMD_ATTRIBUTE_QUERIES) {
            Self::amd(physical)
        } else {
            None
        }
    }

    /// Each generation is known by something that it was the first to have.
    fn amd(physical: &Physical) -> Option<Self> {
        let core: vk::PhysicalDeviceShaderCorePropertiesAMD =
            physical.properties_of(amd::shader_core_properties::NAME)?;
        let is_rdna = core.simd_per_compute_unit == 2;
        let graphics_ip = if is_rdna && physical.has(khr::cooperative_matrix::NAME) {
            [11, 0]
        } else if is_rdna {
            [10, 1]
        } else if physical.offer.v12.shader_float16 == vk::TRUE {
            [9, 0]
        } else if core.sgprs_per_simd >= 800 {
            [8, 0]
        } else {
            [6, 0]
        };
        Some(Self::Amd { graphics_ip, simds_per_unit: core.simd_per_compute_unit })
    }
}

fn compute_capability(device_id: u32) -> [u32; 2] {
    COMPUTE_CAPABILITIES[COMPUTE_CAPABILITIES.partition_point(|&(first, _)| first <= device_id) - 1].1
}

#[cfg(test)]
mod tests {
    #[test]
    fn knows_compute_capabilities() {
        let known = [
            ("GTX 680", 0x1180, [3, 0]),
            ("GTX 980", 0x13c0, [5, 2]),
            ("P100", 0x15f8, [6, 0]),
            ("MX130", 0x174d, [5, 0]),
            ("GTX 1080", 0x1b80, [6, 1]),
            ("V100", 0x1db1, [7, 0]),
            ("T4", 0x1eb8, [7, 5]),
            ("A100", 0x20b0, [8, 0]),
            ("GTX 1660", 0x2184, [7, 5]),
            ("RTX 3090", 0x2204, [8, 6]),
            ("H100", 0x2330, [9, 0]),
            ("H200", 0x2335, [9, 0]),
            ("RTX 3060", 0x2503, [8, 6]),
            ("RTX 4090", 0x2684, [8, 9]),
            ("B200", 0x2901, [10, 0]),
            ("RTX 5090", 0x2b85, [12, 0]),
        ];
        for (name, id, capability) in known {
            assert_eq!(super::compute_capability(id), capability, "{name}");
        }
    }
}
