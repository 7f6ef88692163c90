//! Turns one table into both the settings and their documentation.

/// What a user needs to know of a setting.
#[derive(Debug)]
pub struct Declaration {
    pub name: &'static str,
    /// What may be written there.
    pub values: &'static str,
    /// Empty when the setting is unset by default.
    pub default: &'static str,
    pub description: &'static str,
}

macro_rules! settings {
    ($($(#[doc = $doc:literal])+ $name:literal => $field:ident: $type:ty = $default:literal,)+) => {
        #[derive(Debug)]
        pub struct Settings {
            $($(#[doc = $doc])+ pub $field: $type,)+
            /// The variables whose values were not understood, and which keep their defaults.
            pub invalid: Vec<&'static str>,
        }

        /// Every setting, in the order of the documentation.
        pub const DECLARATIONS: &[Declaration] = &[$(Declaration {
            name: $name,
            values: <$type as Value>::VALUES,
            default: $default,
            description: concat!($($doc),+).trim_ascii(),
        }),+];

        impl Settings {
            fn read(variable: impl Fn(&str) -> Option<OsString>) -> Self {
                let mut invalid = Vec::new();
                $(let $field = value::resolve(variable($name), $default, || invalid.push($name));)+
                Self { $($field,)+ invalid }
            }
        }
    };
}

pub(crate) use settings;

impl crate::Settings {
    /// The variables that look like Scoria's, but are not.
    pub fn unknown_names() -> Vec<String> {
        let names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let is_known = |name: &str| crate::DECLARATIONS.iter().any(|row| row.name == name);
        names.filter(|name| name.to_uppercase().starts_with("SCORIA_") && !is_known(name)).collect()
    }
}
