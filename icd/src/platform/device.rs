//! A device as the application sees it: its description, and what is opened or probed when it is first needed.

use std::ops::Deref;

use opencl_sys as cl;
use scoria_interface::Capabilities;
use scoria_locks::{OnceCell, rank};

use super::{exit, head_start, probe};
use crate::base::error::{Error, Result};
use crate::base::handle::Object;
use crate::base::{trace, workers};
use crate::device::Description;
use crate::device::arithmetic::Arithmetic;
use crate::engine::Engine;

pub struct Device {
    description: Description,
    /// Never closed, so it outlasts an engine that failed to open.
    vulkan: OnceCell<rank::VulkanOpening, &'static scoria_vulkan::Device>,
    engine: OnceCell<rank::Opening, Engine>,
    advertised: OnceCell<rank::Advertising, Capabilities>,
    arithmetic: OnceCell<rank::Probing, Arithmetic>,
}

impl Object for Device {
    const INVALID: Error = Error::new(cl::CL_INVALID_DEVICE, "not a Scoria device");
}

impl Deref for Device {
    type Target = Description;

    fn deref(&self) -> &Description {
        &self.description
    }
}

impl Device {
    pub fn new(description: Description) -> Self {
        let (vulkan, engine, advertised, arithmetic) = Default::default();
        Self { description, vulkan, engine, advertised, arithmetic }
    }

    /// Opens the device, the first time.
    pub fn engine(&'static self) -> Result<&'static Engine> {
        let open = || {
            let vulkan = self
                .vulkan
                .get_or_try_init(|| scoria_vulkan::Device::open(self.adapter, head_start::queues_for(self)))?;
            Engine::open(&self.description, vulkan)
        };
        let engine = self.engine.get_or_try_init(|| {
            trace::name_device(self.index, &self.adapter.name);
            trace::span("open device", open)
        })?;
        exit::watch(engine);
        Ok(engine)
    }

    /// Starts on the probe, if it has to run, so that it is done by the first build.
    pub fn probe_soon(&'static self) {
        if self.arithmetic.get().is_some() {
            return;
        }
        match probe::recall(self) {
            Some(known) => _ = self.arithmetic.get_or_init(|| known),
            // An exit waits for these threads.
            None => workers::COMMANDS.spawn(|| _ = self.capabilities()),
        }
    }

    pub fn engine_if_open(&self) -> Option<&Engine> {
        self.engine.get()
    }

    /// What programs are compiled for. The first call for a driver version runs a kernel to find out.
    pub fn capabilities(&'static self) -> Capabilities {
        let probed = self.arithmetic.get_or_init(|| probe::arithmetic(self, || self.engine()));
        let fp64_denormals = self.known_fp64_denormals().unwrap_or(probed.fp64_denormals);
        let fp32_denormals = probed.fp32_denormals || self.adapter.features.fp32_denormal_mode;
        let check_bounds = scoria_settings::get().check;
        Capabilities {
            check_bounds,
            ..self.capabilities_with(Arithmetic { fp32_denormals, fp64_denormals, ..*probed })
        }
    }

    /// What queries report, but for fp32 denormals. They need the probe only where it is not known what becomes of
    /// fp64's.
    pub fn advertised(&'static self) -> &'static Capabilities {
        self.advertised.get_or_init(|| match self.known_fp64_denormals() {
            Some(fp64_denormals) => self.capabilities_with(Arithmetic { fp64_denormals, ..Arithmetic::default() }),
            None => self.capabilities(),
        })
    }

    /// `CL_FP_DENORM` for fp32. Where Vulkan does not promise it, the answer needs the probe.
    pub fn keeps_fp32_denormals(&'static self) -> bool {
        if self.adapter.features.fp32_denormal_mode {
            return true;
        }
        let probed = self.capabilities();
        probed.keeps_fp32_denormals() && !probed.flushes_only_multiply_adds()
    }
}
