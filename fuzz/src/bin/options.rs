//! No option string panics, or gives clang a flag that the specification does not have.
#![no_main]

use scoria_client::{Step, parse_options};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    for options in [Step::Build, Step::Link].into_iter().filter_map(|step| parse_options(text, step).ok()) {
        for word in options.front_end.iter().map(ToString::to_string) {
            let has_value = ["-D", "-U", "-I"].iter().any(|flag| word.starts_with(flag) && word != *flag);
            let is_flag = ["-w", "-Werror"].contains(&word.as_str()) || word.starts_with("-cl-") && !word.contains('=');
            assert!(has_value || is_flag, "{word}");
        }
    }
});
