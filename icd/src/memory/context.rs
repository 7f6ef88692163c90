//! Contexts.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock, Weak};

use opencl_sys as cl;
use scoria_locks::{Mutex, RwLock, rank};
use scoria_vulkan::ZeroedPool;

use super::Memory;
use super::host_copies::KeptCopies;
use super::host_memory::Holdings;
use crate::base::error::{Error, OrFail, Result, ensure};
use crate::base::handle::{Destructors, Handle, Object, Shared};
use crate::base::printer::Printer;
use crate::engine::Engine;
use crate::gl;
use crate::platform::device::Device;
use crate::platform::head_start;

/// A device's part in a context. Its index among the members is its *slot*, by which other objects keep their state
/// for it.
pub struct Member {
    pub device: &'static Handle<Device>,
    pub engine: &'static Engine,
    /// Each context has its own, so that none sees another's data.
    pub pool: ZeroedPool,
}

pub type Notifier = Box<dyn Fn(&str) + Send + Sync>;

pub struct Context {
    pub members: Vec<Member>,
    pub properties: Vec<cl::cl_context_properties>,
    pub printer: Arc<Printer>,
    notifier: Option<Notifier>,
    /// With several members, held from making a command's memory resident until the command is issued.
    pub residency: Mutex<rank::Residency, ()>,
    /// The memory that the application knows by address, by its first one.
    addressed: RwLock<rank::Addresses, BTreeMap<u64, Weak<Handle<Memory>>>>,
    pub holdings: Holdings,
    pub kept_copies: Arc<KeptCopies>,
    /// If it was made from a context of OpenGL.
    pub gl: OnceLock<gl::Link>,
    pub destructors: Destructors,
}

impl Object for Context {
    const INVALID: Error = Error::new(cl::CL_INVALID_CONTEXT, "not a context");
}

impl Context {
    pub fn new(
        devices: &[&'static Handle<Device>],
        properties: Vec<cl::cl_context_properties>,
        printer: Printer,
        notifier: Option<Notifier>,
    ) -> Result<Shared<Self>> {
        scoria_client::expect_build();
        let mut members = Vec::<Member>::new();
        for &device in devices {
            if !members.iter().any(|member| member.device.is(device)) {
                device.probe_soon();
                let engine = device.engine().map_err(|error| Error::new(cl::CL_OUT_OF_RESOURCES, error.reason))?;
                ensure(!engine.vulkan.is_lost(), cl::CL_DEVICE_NOT_AVAILABLE, "the device was lost")?;
                head_start::note_use(device);
                members.push(Member { device, engine, pool: ZeroedPool::new(engine.vulkan) });
            }
        }
        Ok(Handle::new(Self {
            members,
            properties,
            printer: Arc::new(printer),
            notifier,
            residency: Mutex::new(()),
            addressed: RwLock::default(),
            holdings: Holdings::default(),
            kept_copies: KeptCopies::new(),
            gl: OnceLock::new(),
            destructors: Destructors::default(),
        }))
    }

    pub fn devices(&self) -> impl Iterator<Item = &'static Handle<Device>> + Clone {
        self.members.iter().map(|member| member.device)
    }

    pub fn slot(&self, device: &Handle<Device>) -> Result<usize> {
        self.devices().position(|ours| ours.is(device)).or_fail(cl::CL_INVALID_DEVICE, "the context lacks the device")
    }

    /// The member, if there is just one.
    pub fn sole_member(&self) -> Option<&Member> {
        match &self.members[..] {
            [member] => Some(member),
            _ => None,
        }
    }

    /// Tells the application's callback of a failure that is not its own mistake. No lock may be held.
    pub fn report(&self, error: Error) {
        scoria_locks::assert_none_held("reports a failure");
        log::info!("a command or allocation failed with {}: {}", error.code, error.reason);
        if let Some(notify) = &self.notifier {
            notify(error.reason);
        }
    }

    /// Has work in flight retired even if the application never waits for it, so that what it holds is released.
    pub fn retire_soon(&self) {
        for Member { engine, .. } in &self.members {
            let ticket = engine.last_issued();
            if !engine.is_complete(ticket) {
                engine.watch(ticket, drop);
            }
        }
    }

    pub fn add_address(&self, address: u64, memory: &Shared<Memory>) {
        self.addressed.write().insert(address, Arc::downgrade(memory));
    }

    pub fn remove_address(&self, address: u64) {
        self.addressed.write().remove(&address);
    }

    /// The memory that holds an address, and the offset there.
    pub fn find_address(&self, address: u64) -> Option<(Shared<Memory>, u64)> {
        let (start, memory) = {
            let addressed = self.addressed.read();
            let (&start, memory) = addressed.range(..=address).next_back()?;
            (start, memory.upgrade()?)
        };
        (address - start < memory.size).then_some((memory, address - start))
    }

    /// Like [`Self::find_address`], for shared virtual memory that the application has not freed.
    pub fn find_svm(&self, address: u64) -> Option<(Shared<Memory>, u64)> {
        self.find_address(address).filter(|(memory, _)| memory.is_svm() && memory.references() > 0)
    }
}
