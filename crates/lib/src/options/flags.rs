//! A [`Value`] on the command line.

use std::ffi::OsStr;
use std::marker::PhantomData;

use clap::builder::{OsStringValueParser, PossibleValue, TypedValueParser};
use clap::{Arg, Command};

use super::Value;

/// Reads a flag's value, and lists its choices in the help.
#[derive(Clone, Debug)]
pub struct FlagParser<T>(PhantomData<T>);

impl<T> Default for FlagParser<T> {
    fn default() -> Self {
        FlagParser(PhantomData)
    }
}

impl<T: Value> TypedValueParser for FlagParser<T> {
    type Value = T;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, text: &OsStr) -> Result<T, clap::Error> {
        OsStringValueParser::new().try_map(|text| T::parse_os(&text)).parse_ref(command, arg, text)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        (!T::CHOICES.is_empty()).then(|| Box::new(T::CHOICES.iter().map(PossibleValue::new)) as _)
    }
}
