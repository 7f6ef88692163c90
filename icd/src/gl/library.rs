//! Libraries that the application has loaded.

use std::ffi::{CStr, c_void};
use std::ptr::NonNull;

/// It is never closed, so its functions stay.
pub struct Library(NonNull<c_void>);

/// Whether the dynamic linker would find a library. It is not loaded.
pub fn exists(name: &CStr) -> bool {
    // SAFETY: with this flag no code of the library runs. Only one that cannot be found leaves an error.
    unsafe {
        libc::dlerror();
        Library::loaded(&[name]).is_some() || libc::dlerror().is_null()
    }
}

impl Library {
    /// The first of these that is in the process.
    pub fn loaded(names: &[&CStr]) -> Option<Self> {
        // SAFETY: as in `exists`.
        let open = |name: &&CStr| unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) };
        names.iter().map(open).find_map(NonNull::new).map(Self)
    }

    pub fn address_of(&self, name: &CStr) -> *const () {
        // SAFETY: the library is open.
        unsafe { libc::dlsym(self.0.as_ptr(), name.as_ptr()) }.cast_const().cast()
    }
}

/// Declares a table of C functions whose names share a prefix, with a function that loads it if none is missing.
macro_rules! functions {
    ($(#[$doc:meta])* $table:ident: $prefix:literal { $($name:ident($($type:ty),*) $(-> $result:ty)?;)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        #[allow(non_snake_case)]
        pub struct $table {
            $(pub $name: unsafe extern "C" fn($($type),*) $(-> $result)?,)+
        }

        impl $table {
            pub fn load(address_of: impl Fn(&std::ffi::CStr) -> *const ()) -> Option<Self> {
                let find = |name: &str| {
                    let address = address_of(std::ffi::CStr::from_bytes_with_nul(name.as_bytes()).ok()?);
                    (!address.is_null()).then_some(address)
                };
                Some(Self {$(
                    $name: {
                        let address = find(concat!($prefix, stringify!($name), "\0"))?;
                        // SAFETY: the table gives each function its C type.
                        unsafe { std::mem::transmute::<*const (), unsafe extern "C" fn($($type),*) $(-> $result)?>(address) }
                    },
                )+})
            }
        }
    };
}
pub(super) use functions;
