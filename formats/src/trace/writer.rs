//! Writes one line of a trace.

use std::fmt::{self, Display, Formatter};

use super::escape::{FreeText, Word};
use super::line::{Class, Decorations, Line, Loader, Record};

impl Display for Line {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Decorations { uptime, tid, duration } = self.decorations;
        uptime.map_or(Ok(()), |time| write!(f, "[{}.{:03}s]", time.as_secs(), time.subsec_millis()))?;
        tid.map_or(Ok(()), |tid| write!(f, "[{tid}]"))?;
        duration.map_or(Ok(()), |time| write!(f, "[{}us]", time.as_micros()))?;
        if self.decorations != Decorations::default() {
            f.write_str(" ")?;
        }
        match &self.record {
            Record::Class(class) => class.fmt(f),
            Record::Loaded { name, source } => write!(f, "[Loaded {} from {}]", Word(name), Word(source)),
            Record::Loader { loader, parent, text } => {
                let (label, text) = match text {
                    Ok(text) => ("toString:", text),
                    Err(reason) => ("no-toString:", reason),
                };
                write!(f, "[Loader {loader} parent: {parent:#x} {label} {}]", FreeText(text))
            }
            Record::ClassUnloaded { id, name } => write!(f, "[Unloading class {} {id:#x}]", Word(name)),
            Record::LoaderUnloaded(loader) => write!(f, "[Unloading loader {loader}]"),
        }
    }
}

impl Display for Class {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} klass: {:#x} super: {:#x}", Word(&self.name), self.id, self.superclass)?;
        if !self.interfaces.is_empty() {
            f.write_str(" interfaces:")?;
            self.interfaces.iter().try_for_each(|id| write!(f, " {id:#x}"))?;
        }
        write!(f, " source: {} by ", Word(&self.source))?;
        match &self.loader {
            Some(loader) => write!(f, "[class loader {loader}]")?,
            None => f.write_str("[NULL class_loader]")?,
        }
        write!(f, " bytes: {} checksum: {:#010x}", self.bytes, self.checksum)
    }
}

impl Display for Loader {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x} '{}'", self.id, Word(&self.type_name))
    }
}
