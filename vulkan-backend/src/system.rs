//! What Linux can tell of a processor, and Vulkan cannot. The layouts are those of the headers in `include/uapi/drm`.

use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use ash::{ext, vk};

use crate::physical::Physical;

/// Each is `None` where the system does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Speeds {
    /// The highest clock rate.
    pub megahertz: Option<u32>,
    /// The cache that all compute units share.
    pub cache_bytes: Option<u64>,
}

impl Speeds {
    pub(crate) fn of(physical: &Physical) -> Self {
        if physical.core.device_type == vk::PhysicalDeviceType::CPU {
            return Self::of_cpu();
        }
        let asked = Node::open(physical).and_then(|node| node.speeds()).unwrap_or_default();
        let listed = || listed_megahertz(&PathBuf::from(format!("/sys/class/drm/{}/device", node_name(physical)?)));
        Self { megahertz: asked.megahertz.or_else(listed), ..asked }
    }

    fn of_cpu() -> Self {
        let highest = number_in(Path::new("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"));
        let current = || {
            let text = fs::read_to_string("/proc/cpuinfo").ok()?;
            let line = text.lines().find(|line| line.starts_with("cpu MHz"))?;
            line.split([':', '.']).nth(1)?.trim().parse().ok()
        };
        // SAFETY: `sysconf` has no preconditions.
        let caches =
            [libc::_SC_LEVEL3_CACHE_SIZE, libc::_SC_LEVEL2_CACHE_SIZE].map(|name| unsafe { libc::sysconf(name) });
        Self {
            megahertz: highest.map(|kilohertz| (kilohertz / 1000) as u32).or_else(current),
            cache_bytes: caches.into_iter().find(|&bytes| bytes > 0).map(|bytes| bytes as u64),
        }
    }
}

/// The parts of a GPU that each run whole groups.
pub(crate) fn compute_units(physical: &Physical) -> Option<u32> {
    let node = Node::open(physical)?;
    let count = match &node.driver()?[..] {
        b"i915" => node.i915_subslices(),
        b"xe" => xe_subslices(&node.xe_topology()?),
        b"asahi" => Some(node.asahi_parameters()?[5..69].iter().map(|cores| cores.count_ones()).sum()),
        _ => None,
    };
    count.filter(|&count| count > 0)
}

fn node_name(physical: &Physical) -> Option<String> {
    let drm: vk::PhysicalDeviceDrmPropertiesEXT = physical.properties_of(ext::physical_device_drm::NAME)?;
    (drm.has_render == vk::TRUE).then(|| format!("renderD{}", drm.render_minor))
}

fn number_in(file: &Path) -> Option<u64> {
    fs::read_to_string(file).ok()?.trim().parse().ok().filter(|&number| number > 0)
}

/// From a device's folder in sysfs, in the places of xe, of i915, and of the drivers that use devfreq.
fn listed_megahertz(device: &Path) -> Option<u32> {
    let in_any = |folder: &str, file: &str| {
        fs::read_dir(device.join(folder)).ok()?.flatten().find_map(|entry| number_in(&entry.path().join(file)))
    };
    let megahertz = number_in(&device.join("tile0/gt0/freq0/rp0_freq"))
        .or_else(|| in_any("drm", "gt_RP0_freq_mhz"))
        .or_else(|| Some(in_any("devfreq", "max_freq")? / 1_000_000));
    u32::try_from(megahertz?).ok()
}

/// Counts the first tile's, from records of a tile, a kind, a length and a mask. Older GPUs list them as for geometry.
fn xe_subslices(mut records: &[u8]) -> Option<u32> {
    const GEOMETRY: u16 = 1;
    const COMPUTE: u16 = 2;
    let mut most = 0;
    while let Some((&[t0, t1, k0, k1, length @ ..], rest)) = records.split_first_chunk::<8>() {
        let mask;
        (mask, records) = rest.split_at_checked(u32::from_ne_bytes(length) as usize)?;
        if [t0, t1] == [0; 2] && [GEOMETRY, COMPUTE].contains(&u16::from_ne_bytes([k0, k1])) {
            most = most.max(mask.iter().map(|byte| byte.count_ones()).sum());
        }
    }
    Some(most)
}

/// A GPU's render node. Requests mean different things to each driver, so [`Self::driver`] comes first.
struct Node(File);

impl Node {
    fn open(physical: &Physical) -> Option<Self> {
        File::options().read(true).write(true).open(format!("/dev/dri/{}", node_name(physical)?)).ok().map(Self)
    }

    /// # Safety
    /// The words are the request's structure, and any address among them has the room that they state.
    unsafe fn ask<const WORDS: usize>(&self, request: u32, mut words: [u64; WORDS]) -> Option<[u64; WORDS]> {
        // SAFETY: the caller's promise.
        (unsafe { libc::ioctl(self.0.as_raw_fd(), request as _, words.as_mut_ptr()) } == 0).then_some(words)
    }

    fn driver(&self) -> Option<Vec<u8>> {
        const VERSION: u32 = 0xc040_6400;
        let mut name = [0u8; 16];
        // SAFETY: `drm_version` has three numbers, and then a length and an address for each of three texts.
        let version = unsafe { self.ask(VERSION, [0, 0, name.len() as u64, name.as_mut_ptr() as u64, 0, 0, 0, 0]) }?;
        name.get(..version[2] as usize).map(Vec::from)
    }

    fn speeds(&self) -> Option<Speeds> {
        let (kilohertz, cache_kib) = match &self.driver()?[..] {
            b"amdgpu" => self.amdgpu_info().map(|info| (info[4], info[50] >> 32))?,
            b"asahi" => (self.asahi_parameters()?[4] >> 32, 0),
            b"msm" => (self.msm_hertz()? / 1000, 0),
            _ => return None,
        };
        let megahertz = u32::try_from(kilohertz / 1000).ok().filter(|&rate| rate > 0);
        Some(Speeds { megahertz, cache_bytes: (cache_kib > 0).then_some(cache_kib << 10) })
    }

    fn i915_subslices(&self) -> Option<u32> {
        const GETPARAM: u32 = 0xc010_6446;
        const SUBSLICE_TOTAL: u64 = 33;
        let mut count = 0u32;
        // SAFETY: `drm_i915_getparam` has a name, and the address of an `int`.
        unsafe { self.ask(GETPARAM, [SUBSLICE_TOTAL, &raw mut count as u64]) }.map(|_| count)
    }

    fn xe_topology(&self) -> Option<Vec<u8>> {
        const DEVICE_QUERY: u32 = 0xc028_6440;
        const TOPOLOGY: u64 = 5;
        // SAFETY: `drm_xe_device_query` has extensions, a name with a size, and an address. A size of 0 asks for it.
        unsafe {
            let with_size = self.ask(DEVICE_QUERY, [0, TOPOLOGY, 0, 0, 0])?[1];
            let mut records = vec![0; (with_size >> 32) as usize];
            self.ask(DEVICE_QUERY, [0, with_size, records.as_mut_ptr() as u64, 0, 0]).map(|_| records)
        }
    }

    /// `drm_asahi_params_global`, as far as its masks of cores.
    fn asahi_parameters(&self) -> Option<[u64; 69]> {
        const GET_PARAMS: u32 = 0x4018_6440;
        let mut words = [0; 69];
        // SAFETY: `drm_asahi_get_params` has a group, an address and a size.
        unsafe { self.ask(GET_PARAMS, [0, words.as_mut_ptr() as u64, size_of_val(&words) as u64]) }.map(|_| words)
    }

    /// `drm_amdgpu_info_device`, with room to grow. Its size of the second cache is 0 before RDNA 3.
    fn amdgpu_info(&self) -> Option<[u64; 128]> {
        const INFO: u32 = 0x4020_6445;
        const DEVICE: u64 = 0x16;
        let mut words = [0; 128];
        let request = [words.as_mut_ptr() as u64, size_of_val(&words) as u64 | DEVICE << 32, 0, 0];
        // SAFETY: `drm_amdgpu_info` has an address, and a size with a name.
        unsafe { self.ask(INFO, request) }.map(|_| words)
    }

    fn msm_hertz(&self) -> Option<u64> {
        const GET_PARAM: u32 = 0xc018_6440;
        const PIPE_3D: u64 = 0x10;
        const MAX_FREQ: u64 = 4;
        // SAFETY: `drm_msm_param` has a pipe with a name, and then the value.
        unsafe { self.ask(GET_PARAM, [PIPE_3D | MAX_FREQ << 32, 0, 0]) }.map(|words| words[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_the_subslices_of_the_first_tile() {
        let record = |tile: u8, kind: u8, mask: &[u8]| [&[tile, 0, kind, 0, mask.len() as u8, 0, 0, 0], mask].concat();
        let records =
            [record(0, 1, &[0x3f, 0]), record(0, 2, &[0, 0]), record(0, 4, &[0xff; 2]), record(1, 2, &[0xff])];
        assert_eq!(xe_subslices(&records.concat()), Some(6));
        assert_eq!(xe_subslices(&records[0][..9]), None);
    }

    #[test]
    fn finds_a_clock_rate_in_each_place() {
        for (file, text) in [
            ("tile0/gt0/freq0/rp0_freq", "850\n"),
            ("drm/card1/gt_RP0_freq_mhz", "850\n"),
            ("devfreq/fb000000.gpu/max_freq", "850000000\n"),
        ] {
            let device = tempfile::tempdir().unwrap();
            assert_eq!(listed_megahertz(device.path()), None);
            let file = device.path().join(file);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, text).unwrap();
            assert_eq!(listed_megahertz(device.path()), Some(850));
        }
    }
}
