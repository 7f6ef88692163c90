//! The device under test, with a context and a queue on it.

use bytemuck::Pod;

use crate::cl::sys::*;
use crate::cl::{Context, Device, Kernel, Mem, Platform, Queue};
use crate::random::Rng;
use crate::{Error, Result, require};

/// Which device to use, and the seed for random data.
#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// The platform: an index, or part of its name
    #[arg(long, default_value = "0")]
    pub platform: String,
    /// The device's index on that platform
    #[arg(long, default_value_t = 0)]
    pub device: usize,
    /// The seed of all random data
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

impl Target {
    pub fn find_device(&self) -> Result<Device> {
        let platform = Platform::find(&self.platform)?;
        let device = platform.devices(CL_DEVICE_TYPE_ALL)?.get(self.device).copied();
        device.ok_or_else(|| Error::Failed(format!("{} has no device {}", platform.name(), self.device)))
    }

    /// The command-line arguments that give another process the same target.
    pub fn arguments(&self) -> [String; 3] {
        [format!("--platform={}", self.platform), format!("--device={}", self.device), format!("--seed={}", self.seed)]
    }
}

/// What every test and benchmark row starts with. Successive tests share one.
pub struct Session {
    pub target: Target,
    pub device: Device,
    pub context: Context,
    /// In order, without profiling.
    pub queue: Queue,
}

impl Session {
    pub fn open(target: &Target) -> Result<Self> {
        let device = target.find_device()?;
        let context = Context::new(&[device])?;
        Ok(Self { target: target.clone(), device, queue: context.queue(device, 0)?, context })
    }

    /// A new generator, which gives the same numbers on every run with the same seed.
    pub fn rng(&self) -> Rng {
        Rng::with_seed(self.target.seed)
    }

    /// Whether the device has this extension or OpenCL C feature, or what one of these words means.
    pub fn has(&self, need: &str) -> Result<bool> {
        Ok(match need {
            "scoria" => self.is_scoria(),
            "fp32_denormals" => self.keeps_fp32_denormals()?,
            "warps" => self.group_multiple()? >= 32,
            "full_local_memory" => self.device.info::<u64>(CL_DEVICE_LOCAL_MEM_SIZE)? >= 32 << 10,
            "lock_step" => self.group_multiple()? >= 8,
            _ if let Some(size) = need.strip_prefix("sub_groups_of_") => {
                let are_lone =
                    self.device.info::<u32>(CL_DEVICE_MAX_NUM_SUB_GROUPS)? as usize == self.largest_group()?;
                !are_lone && self.group_multiple()? >= size.parse().map_err(Error::failed)?
            }
            _ => self.device.has(need),
        })
    }

    fn group_multiple(&self) -> Result<usize> {
        self.device.info(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
    }

    /// In all but multiply-adds. Scoria keeps them so far on some devices that cannot report `CL_FP_DENORM`.
    fn keeps_fp32_denormals(&self) -> Result<bool> {
        if !self.is_scoria() {
            return Ok(self.device.info::<u64>(CL_DEVICE_SINGLE_FP_CONFIG)? & CL_FP_DENORM != 0);
        }
        let (kernel, number) = (self.kernel("kernel void k(global float *x) { *x *= 3; }", "")?, self.upload(&[1u32])?);
        self.queue.run(&kernel, 1, &[&number])?;
        Ok(self.read::<u32>(&number)? == [3])
    }

    /// Skips the test unless the device [has](Self::has) this.
    pub fn require(&self, need: &str) -> Result {
        require(self.has(need)?, need)
    }

    /// Skips the test unless the device has groups of so many work-items.
    pub fn require_group(&self, items: usize) -> Result {
        require(self.largest_group()? >= items, &format!("groups of {items}"))
    }

    pub fn largest_group(&self) -> Result<usize> {
        self.device.info(CL_DEVICE_MAX_WORK_GROUP_SIZE)
    }

    /// Skips the test unless the device has shared virtual memory.
    pub fn require_svm(&self) -> Result {
        require(self.device.info::<u64>(CL_DEVICE_SVM_CAPABILITIES)? != 0, "SVM")
    }

    /// Whether the platform is Scoria, which promises some things that the specification does not.
    pub fn is_scoria(&self) -> bool {
        self.device.platform().is_ok_and(|platform| platform.name() == "Scoria")
    }

    /// Builds `source` and returns its kernel `k`.
    pub fn kernel(&self, source: &str, options: &str) -> Result<Kernel> {
        self.context.build(source, options)?.kernel("k")
    }

    /// A buffer that starts as a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<Mem> {
        self.context.upload(data)
    }

    /// A buffer of `count` zeros.
    pub fn zeros<T: Pod>(&self, count: usize) -> Result<Mem> {
        let size = count * size_of::<T>();
        let buffer = self.context.buffer(CL_MEM_READ_WRITE, size)?;
        self.queue.fill(&buffer, &[0u8], 0, size)?;
        self.queue.finish()?;
        Ok(buffer)
    }

    /// The whole of a buffer, once the queue's earlier commands are done.
    pub fn read<T: Pod>(&self, buffer: &Mem) -> Result<Vec<T>> {
        self.queue.read(buffer)
    }
}
