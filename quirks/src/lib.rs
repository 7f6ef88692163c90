//! What is known of each Vulkan driver beyond what it reports.
//!
//! `quirk.rs` and `tuning.rs` define what can be said of a driver, and `table.rs` says it of each. Code elsewhere asks
//! for a quirk or a tuning value, and never which driver it runs on.

mod profiles;
mod quirk;
mod table;
mod tuning;

pub use profiles::PROFILES;
pub use quirk::{Quirks, ShaderLimits};
pub use table::{DRIVERS, OFFLINE_DRIVER};
pub use tuning::{CompilerTuning, Tuning};

/// A row of the table of drivers.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    /// For logs, and for `scoria-cc --driver`.
    pub name: &'static str,
    serves: Serves,
    /// Why Scoria leaves the driver's devices out, if it does.
    pub refusal: Option<&'static str>,
    /// `CL_DEVICE_VENDOR`, where the driver gives its own id as the vendor's.
    pub vendor: Option<&'static str>,
    models: &'static [Model],
    pub quirks: Quirks,
    pub limits: ShaderLimits,
    pub tuning: Tuning,
}

/// What is known of some of a driver's devices.
#[derive(Clone, Copy, Debug)]
pub struct Model {
    /// A device has one of these words in its name.
    names: &'static [&'static str],
    pub compute_units: u32,
    /// The driver's limits hold only for groups up to this size.
    pub largest_group: u32,
}

/// The devices that a row is for.
#[derive(Clone, Copy, Debug)]
enum Serves {
    /// Those of one `VkDriverId`, from a major version on.
    Driver {
        id: i32,
        since: u32,
    },
    /// The discrete GPUs of one `VkDriverId`.
    Discrete {
        id: i32,
    },
    AnyCpu,
    Any,
}

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Discrete,
    Integrated,
    Cpu,
}

/// A row of the table of vendors: what holds for their chips under any driver.
#[derive(Clone, Copy, Debug)]
pub struct Vendor {
    id: u32,
    /// `CL_DEVICE_VENDOR`, as the vendor's own driver spells it.
    pub name: &'static str,
    pub quirks: Quirks,
}

impl Driver {
    /// The first row for a device, given its `VkDriverId` and its `driverInfo`.
    pub fn find(driver_id: i32, driver_info: &str, kind: Kind) -> &'static Self {
        let serves = |driver: &&Self| match driver.serves {
            Serves::Driver { id, since } => id == driver_id && major_version(driver_info) >= since,
            Serves::Discrete { id } => id == driver_id && kind == Kind::Discrete,
            Serves::AnyCpu => kind == Kind::Cpu,
            Serves::Any => true,
        };
        DRIVERS.iter().find(serves).expect("the last row serves any device")
    }

    /// A CPU's driver with a GPU's tuning, for tests. What would only make those slow stays as it is.
    pub fn tuned_as_gpu(self) -> Self {
        let Tuning { compiler, poll_time, private_bytes_per_dispatch, .. } = self.tuning;
        Self { tuning: Tuning { compiler, poll_time, private_bytes_per_dispatch, ..table::GPU_TUNING }, ..self }
    }

    pub fn model(&self, device_name: &str) -> Option<&'static Model> {
        self.models.iter().find(|model| device_name.split_whitespace().any(|word| model.names.contains(&word)))
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        DRIVERS.iter().find(|driver| driver.name == name)
    }
}

impl Vendor {
    /// The row for a `vendorID`.
    pub fn find(id: u32) -> Self {
        let known = table::VENDORS.iter().find(|vendor| vendor.id == id);
        known.copied().unwrap_or(Self { id, name: "Unknown", quirks: Quirks::empty() })
    }
}

/// The first number in a text such as "Mesa 25.0.7 (LLVM 15.0.6)". `driverVersion` need not follow the releases.
fn major_version(driver_info: &str) -> u32 {
    driver_info.split(|letter: char| !letter.is_ascii_digit()).find_map(|digits| digits.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_row_of_a_device() {
        let devices = [
            (4, "580.65.06", Kind::Discrete, "nvidia"),
            (4, "540.4.0", Kind::Integrated, "nvidia-integrated"),
            (13, "Mesa 22.3.6 (LLVM 15.0.6)", Kind::Cpu, "lavapipe-old"),
            (13, "", Kind::Cpu, "lavapipe-old"),
            (13, "Mesa 25.0.7-2~bpo12+1 (LLVM 15.0.6)", Kind::Cpu, "lavapipe-25"),
            (13, "Mesa 26.1.6 (LLVM 22.1.0)", Kind::Cpu, "lavapipe-26"),
            (13, "Mesa 27.0.0-devel", Kind::Cpu, "lavapipe-26"),
            (22, "Mesa 26.1.6", Kind::Cpu, "other-cpu"),
            (18, "Mesa 26.2.6", Kind::Integrated, "turnip"),
            (3, "Mesa 25.0.7", Kind::Discrete, "other-gpu"),
        ];
        for (id, info, kind, name) in devices {
            assert_eq!(Driver::find(id, info, kind).name, name, "{id}, {info}");
        }
    }

    #[test]
    fn knows_compute_units_by_name() {
        let turnip = Driver::named("turnip").unwrap();
        let names = ["Turnip Adreno (TM) 630", "Adreno X1-85", "Turnip Adreno (TM) 6300"];
        assert_eq!(names.map(|name| Some(turnip.model(name)?.compute_units)), [Some(2), Some(6), None]);
    }

    #[test]
    fn only_a_discrete_gpu_does_without_the_barrier_to_the_host() {
        for driver in DRIVERS.iter().filter(|driver| driver.quirks.contains(Quirks::HOST_NEEDS_NO_BARRIER)) {
            assert!(matches!(driver.serves, Serves::Discrete { .. }), "{}", driver.name);
        }
    }

    #[test]
    fn no_row_is_hidden_by_an_earlier_one() {
        for driver in DRIVERS {
            let found = match driver.serves {
                Serves::Driver { id, since } => Driver::find(id, &since.to_string(), Kind::Integrated),
                Serves::Discrete { id } => Driver::find(id, "", Kind::Discrete),
                Serves::AnyCpu => Driver::find(0, "", Kind::Cpu),
                Serves::Any => Driver::find(0, "", Kind::Integrated),
            };
            assert_eq!(found.name, driver.name);
        }
    }

    #[test]
    fn every_quirk_belongs_to_some_row() {
        let of_vendors = table::VENDORS.iter().map(|vendor| vendor.quirks);
        let all: Quirks = DRIVERS.iter().map(|driver| driver.quirks).chain(of_vendors).collect();
        assert_eq!(all, Quirks::all());
    }
}
