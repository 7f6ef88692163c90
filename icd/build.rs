fn main() {
    // The driver has threads and exit handlers, so it must stay mapped after a loader closes it.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    // The loader exports the same names, and must not stand in for the driver's own.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic");
    println!("cargo::rerun-if-changed=build.rs");
}
