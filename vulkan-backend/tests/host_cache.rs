//! The model of a cache that is not coherent. It has a process to itself, for the sake of its setting.

use scoria_vulkan::{Device, Error, Placement, Pool, adapters};

#[test]
fn the_host_sees_a_write_only_once_it_has_arrived() {
    // SAFETY: the only other thread is waiting for this test.
    unsafe { std::env::set_var("SCORIA_HIDE", "cachedCoherentMemory") };
    let adapter = adapters().unwrap().iter().flatten().next().expect("a usable device");
    let device = Device::open(adapter, scoria_vulkan::Queues::All).unwrap();
    let memory = Pool::new(device).allocate(Placement::Cached, 64).unwrap();
    // SAFETY: the memory outlives the fill, and is read only after it.
    unsafe {
        let fill = device.run_aside(|commands| {
            commands.fill(memory.region(), 7);
            Ok::<_, Error>(())
        });
        fill.unwrap();
        assert_ne!(memory.host().unwrap().cast::<u32>().read(), 7);
        assert_eq!(memory.arrived().unwrap().cast::<u32>().read(), 7);
    }
}
