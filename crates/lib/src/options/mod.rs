//! An option is declared once, as a field of a struct inside `options!`.
//!
//! The field's name is the command's flag, Python's keyword and the HTTP parameter. Its doc comment is the flag's help,
//! and its type, a [`Value`], reads the text in all three.

#[cfg(feature = "clap")]
mod flags;
mod values;

use std::ffi::OsStr;

use serde::Serialize;

#[cfg(feature = "clap")]
pub use flags::FlagParser;
pub use values::Value;

/// A struct of options. A group of options inside it adds its fields under their own names.
pub trait Options: Default {
    /// Every option, those of its groups too.
    fn keywords() -> Vec<Keyword>;

    /// Sets the option called `name` from the text of its values.
    fn set(&mut self, name: &str, values: &[impl AsRef<OsStr>]) -> Result<(), KeywordError>;

    /// The defaults, with each of these options set.
    ///
    /// ```
    /// use session2vec::{Options, Search};
    ///
    /// let search = Search::from_keywords([("k", ["3"]), ("after", ["tent"])])?;
    /// assert_eq!(search.k, 3);
    /// assert_eq!(search.context.after, ["tent"]);
    /// assert!(Search::from_keywords([("k", ["three"])]).is_err());
    /// # Ok::<(), session2vec::options::KeywordError>(())
    /// ```
    fn from_keywords<T: AsRef<OsStr>>(
        keywords: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<[T]>)>,
    ) -> Result<Self, KeywordError> {
        let mut options = Self::default();
        keywords.into_iter().try_for_each(|(name, values)| options.set(name.as_ref(), values.as_ref()))?;
        Ok(options)
    }
}

/// What an option takes. Tests hold Python's types and the OpenAPI document to these.
#[derive(Clone, Debug, Serialize)]
pub struct Keyword {
    /// The field's name.
    pub name: &'static str,
    /// Its [`Value::TYPE`].
    pub value_type: &'static str,
    /// Its [`Value::CHOICES`].
    pub choices: &'static [&'static str],
    /// Whether it takes a list.
    pub is_repeatable: bool,
}

/// Why an option cannot be set. Each has the option's name.
#[derive(Debug, thiserror::Error)]
pub enum KeywordError {
    /// The struct has no such field.
    #[error("there is no option {0}")]
    Unknown(String),
    /// It takes one value.
    #[error("{0} is given more than once")]
    Repeated(String),
    /// A value cannot be read. The second text says what would do.
    #[error("invalid value for {0}: {1}")]
    Invalid(String, String),
}

/// The type of an option's field: a value, one that may be left out, or a list.
pub(crate) trait Field: Sized {
    type Value: Value;
    const IS_REPEATABLE: bool = false;

    /// `None` if there are no values and the field needs one.
    fn of(values: Vec<Self::Value>) -> Option<Self>;

    fn keyword(name: &'static str) -> Keyword {
        let value_type = Self::Value::TYPE;
        Keyword { name, value_type, choices: Self::Value::CHOICES, is_repeatable: Self::IS_REPEATABLE }
    }

    fn read(name: &str, texts: &[impl AsRef<OsStr>]) -> Result<Self, KeywordError> {
        if texts.len() > 1 && !Self::IS_REPEATABLE {
            return Err(KeywordError::Repeated(name.into()));
        }
        let values = texts.iter().map(|text| Self::Value::parse_os(text.as_ref())).collect::<Result<_, _>>();
        let field = values.and_then(|values| Self::of(values).ok_or_else(|| "give a value".into()));
        field.map_err(|advice| KeywordError::Invalid(name.into(), advice))
    }
}

impl<T: Value> Field for T {
    type Value = T;

    fn of(mut values: Vec<T>) -> Option<Self> {
        values.pop()
    }
}

impl<T: Value> Field for Option<T> {
    type Value = T;

    fn of(mut values: Vec<T>) -> Option<Self> {
        Some(values.pop())
    }
}

impl<T: Value> Field for Vec<T> {
    type Value = T;
    const IS_REPEATABLE: bool = true;

    fn of(values: Vec<T>) -> Option<Self> {
        Some(values)
    }
}

/// Declares a struct with `Default`, [`Options`] and, under the feature, `clap::Args`.
///
/// An option has clap's `#[arg(..)]` and may end in `= default`. A group of options has `#[command(flatten)]`.
macro_rules! options {
    (
        $(#[doc = $about:tt])*
        $(#[command($($command:tt)*)])?
        pub struct $name:ident {
            $(
                $(#[doc = $help:tt])*
                $(#[arg($($arg:tt)*)])?
                $(#[command($flatten:ident)])?
                pub $field:ident: $type:ty $(= $default:expr)?,
            )*
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug)]
        #[cfg_attr(feature = "clap", derive(clap::Args), group(skip))]
        $(#[cfg_attr(feature = "clap", command($($command)*))])?
        pub struct $name {
            $(
                $(#[doc = $help])*
                $(#[cfg_attr(feature = "clap", arg(
                    value_parser = $crate::options::FlagParser::<<$type as $crate::options::Field>::Value>::default(),
                    $($arg)*
                ))])?
                $(#[cfg_attr(feature = "clap", arg(default_value_t = $default))])?
                $(#[cfg_attr(feature = "clap", command($flatten))])?
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                $name { $($field: $crate::options::options!(@default $($default)?),)* }
            }
        }

        impl $crate::Options for $name {
            fn keywords() -> Vec<$crate::options::Keyword> {
                [$($crate::options::options!(@keywords $($flatten)?, $field, $type),)*].concat()
            }

            fn set(
                &mut self,
                name: &str,
                values: &[impl AsRef<std::ffi::OsStr>],
            ) -> Result<(), $crate::options::KeywordError> {
                $($crate::options::options!(@set $($flatten)?, self, $field, name, values);)*
                Err($crate::options::KeywordError::Unknown(name.into()))
            }
        }
    };
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
    (@keywords, $field:ident, $type:ty) => { vec![<$type as $crate::options::Field>::keyword(stringify!($field))] };
    (@keywords flatten, $field:ident, $type:ty) => { <$type as $crate::Options>::keywords() };
    (@set, $self:ident, $field:ident, $name:ident, $values:ident) => {
        if $name == stringify!($field) {
            $self.$field = $crate::options::Field::read($name, $values)?;
            return Ok(());
        }
    };
    (@set flatten, $self:ident, $field:ident, $name:ident, $values:ident) => {
        match $crate::Options::set(&mut $self.$field, $name, $values) {
            Err($crate::options::KeywordError::Unknown(_)) => {}
            done => return done,
        }
    };
}
pub(crate) use options;
