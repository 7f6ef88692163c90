//! `#[entry_point(clName)]`: writes the C function `clName` that calls a Rust function.
//!
//! Each parameter is made by `api::ffi::FromC` from one C parameter, or from several if its type is in [`SPANS`]. A
//! function that returns `Result<()>` gets a status for its result; any other gets a pointer, and a last parameter
//! for the status.

use proc_macro::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Ident, ItemFn, Type, parse_macro_input};

/// The types that stand for several C parameters, and for how many.
const SPANS: [(&str, usize); 8] = [
    ("Bytes", 2),
    ("Callback", 2),
    ("List", 2),
    ("Pointers", 2),
    ("Events", 3),
    ("Query", 3),
    ("Recorder", 3),
    ("SyncPoints", 4),
];

/// The types that implement `api::shown::Shown`, whose values `SCORIA_LOG` gives when a call is refused.
const SHOWN: [&str; 12] = [
    "i32",
    "u32",
    "u64",
    "usize",
    "Size",
    "Bytes",
    "Triple",
    "Option<&CStr>",
    "&Handle<Kernel>",
    "In<cl::cl_image_format>",
    "Properties<isize>",
    "Properties<u64>",
];

#[proc_macro_attribute]
pub fn entry_point(name: TokenStream, function: TokenStream) -> TokenStream {
    let (name, function) = (parse_macro_input!(name as Ident), parse_macro_input!(function as ItemFn));
    let ffi = quote!(crate::api::ffi);
    let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
    let (mut shown, mut dimensions) = (Vec::new(), None);
    for (index, input) in function.sig.inputs.iter().enumerate() {
        let FnArg::Typed(input) = input else { continue };
        let (rust_type, span) = (&input.ty, span(&input.ty));
        let raw = quote!(<#rust_type as #ffi::FromC>::Raw);
        let names: Vec<_> = (0..span).map(|part| format_ident!("parameter_{index}_{part}")).collect();
        for (part, name) in names.iter().enumerate() {
            parameters.push(if span == 1 {
                quote!(#name: #raw)
            } else {
                quote!(#name: <#raw as #ffi::Nth<#part>>::Type)
            });
        }
        let value = if span == 1 { quote!(#(#names)*) } else { quote!((#(#names),*)) };
        arguments.push(quote!(#ffi::FromC::from_c(#value)?));
        match (compact(&input.pat).as_str(), compact(rust_type).as_str()) {
            ("_", _) => {}
            (label, "*constusize") => {
                shown.extend(dimensions.iter().map(|dimensions| quote!(shown.add_sizes(#label, #dimensions, #value))));
            }
            (label, type_name) if SHOWN.contains(&type_name) => {
                shown.push(quote!(shown.add::<#rust_type>(#label, #value)));
                dimensions = if label == "dimensions" { Some(value) } else { dimensions };
            }
            _ => {}
        }
    }
    let (callee, text) = (&function.sig.ident, name.to_string());
    // The application promises what the conversions need.
    let call = quote!(|| unsafe { #callee(#(#arguments),*) });
    let show = quote!(move |shown| unsafe { #(#shown;)* });
    let wrapper = if compact(&function.sig.output) == "->Result<()>" {
        quote!(fn #name(#(#parameters),*) -> i32 { #ffi::status_showing(#text, #call, #show) })
    } else {
        quote!(fn #name(#(#parameters,)* status: *mut i32) -> *mut std::ffi::c_void {
            unsafe { #ffi::pointer_showing(#text, status, #call, #show) }
        })
    };
    quote! {
        #[allow(clippy::too_many_arguments)]
        #function
        #[allow(non_snake_case, unused_unsafe, unused_variables)]
        pub unsafe extern "C" #wrapper
    }
    .into()
}

/// Tokens as text, with no spaces.
fn compact(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

fn span(rust_type: &Type) -> usize {
    let Type::Path(path) = rust_type else { return 1 };
    let is_named = |name: &str| path.path.segments.last().is_some_and(|segment| segment.ident == name);
    SPANS.iter().find(|(name, _)| is_named(name)).map_or(1, |&(_, span)| span)
}
