// Each work-item gets a different old value.
//! global 2048
//! buffer uint counter[1]
//! buffer uint taken[2048]
//! expect counter = 2048
//! expect taken = 1
kernel void k(global uint *counter, global uint *taken) { taken[atomic_inc(counter)]++; }
