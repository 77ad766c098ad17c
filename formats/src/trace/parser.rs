//! Reads one line of a trace.

use std::str::FromStr;
use std::time::Duration;

use super::escape::unescape;
use super::line::{Class, Decorations, Id, Line, Loader, Record};
use crate::text::printable;

/// A syntax error in a line.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("expected {expected}, found {found}")]
pub struct Mistake {
    expected: String,
    found: String,
}

type Parsed<T> = Result<T, Mistake>;

impl FromStr for Line {
    type Err = Mistake;

    fn from_str(text: &str) -> Parsed<Self> {
        let mut cursor = Cursor(text.trim());
        let line = Self { decorations: cursor.decorations()?, record: cursor.record()? };
        if cursor.0.is_empty() { Ok(line) } else { Err(cursor.mistake("the end of the line")) }
    }
}

/// The part of the line that has not been read yet.
struct Cursor<'a>(&'a str);

impl Cursor<'_> {
    fn decorations(&mut self) -> Parsed<Decorations> {
        let mut decorations = Decorations::default();
        while self.0.strip_prefix('[').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
            self.token("a decoration such as [0.042s], [1234] or [56us]", |token| {
                let token = token.strip_prefix('[')?;
                if let Some(micros) = token.strip_suffix("us") {
                    decorations.duration = Some(Duration::from_micros(micros.parse().ok()?));
                } else if token.ends_with('s') {
                    decorations.uptime = Some(humantime::parse_duration(token).ok()?);
                } else {
                    decorations.tid = Some(token.parse().ok()?);
                }
                Some(())
            })?;
            self.expect("]")?;
        }
        self.0 = self.0.trim_start();
        Ok(decorations)
    }

    fn record(&mut self) -> Parsed<Record> {
        let record = if self.skip("[Loaded ") {
            let name = self.word()?;
            self.expect(" from ")?;
            Record::Loaded { name, source: self.word()? }
        } else if self.skip("[Loader ") {
            self.new_loader()?
        } else if self.skip("[Unloading class ") {
            Record::ClassUnloaded { name: self.word()?, id: self.id(" ")? }
        } else if self.skip("[Unloading loader ") {
            Record::LoaderUnloaded(self.loader()?)
        } else {
            return self.class().map(Record::Class);
        };
        self.expect("]").map(|()| record)
    }

    fn class(&mut self) -> Parsed<Class> {
        let (name, id, superclass) = (self.word()?, self.id(" klass: ")?, self.id(" super: ")?);
        let mut interfaces = Vec::new();
        if self.skip(" interfaces:") {
            while interfaces.is_empty() || self.0.starts_with(" 0x") {
                interfaces.push(self.id(" ")?);
            }
        }
        self.expect(" source: ")?;
        let source = self.word()?;
        let mut loader = None;
        if !self.skip(" by [NULL class_loader") {
            self.expect(" by [class loader ")?;
            loader = Some(self.loader()?);
        }
        self.expect("] bytes: ")?;
        let bytes = self.token("a size", |token| token.parse().ok())?;
        self.expect(" checksum: 0x")?;
        let checksum = self.token("eight hex digits", |token| {
            u32::from_str_radix(token, 16).ok().filter(|_| token.len() == 8)
        })?;
        Ok(Class { name, id, superclass, interfaces, source, loader, bytes, checksum })
    }

    fn new_loader(&mut self) -> Parsed<Record> {
        let (loader, parent) = (self.loader()?, self.id(" parent: ")?);
        let failed = self.skip(" no-toString: ");
        if !failed {
            self.expect(" toString: ")?;
        }
        let text = self.0.strip_suffix(']').and_then(unescape).ok_or_else(|| self.mistake("text and `]`"))?;
        self.0 = "]";
        Ok(Record::Loader { loader, parent, text: if failed { Err(text) } else { Ok(text) } })
    }

    fn loader(&mut self) -> Parsed<Loader> {
        let id = self.id("")?;
        self.expect(" '")?;
        let type_name = self.word()?;
        self.expect("'").map(|()| Loader { id, type_name })
    }

    fn id(&mut self, label: &str) -> Parsed<Id> {
        self.expect(label)?;
        self.token("an id such as 0x1f", |token| Id::from_str_radix(token.strip_prefix("0x")?, 16).ok())
    }

    fn word(&mut self) -> Parsed<String> {
        self.token("a name, with \\uXXXX as its only escape", |token| {
            unescape(token).filter(|word| !word.is_empty() && !token.contains('['))
        })
    }

    fn token<T>(&mut self, expected: &str, read: impl FnOnce(&str) -> Option<T>) -> Parsed<T> {
        let (token, rest) = self.0.split_at(self.0.find([' ', '\'', ']']).unwrap_or(self.0.len()));
        let value = read(token).ok_or_else(|| self.mistake(expected))?;
        self.0 = rest;
        Ok(value)
    }

    fn skip(&mut self, literal: &str) -> bool {
        self.0.strip_prefix(literal).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, literal: &str) -> Parsed<()> {
        if self.skip(literal) { Ok(()) } else { Err(self.mistake(&format!("`{}`", literal.trim()))) }
    }

    fn mistake(&self, expected: &str) -> Mistake {
        let found = match self.0.trim_start() {
            "" => "the end of the line".to_owned(),
            rest => format!("`{}`", printable(&rest.chars().take(40).collect::<String>())),
        };
        Mistake { expected: expected.to_owned(), found }
    }
}
