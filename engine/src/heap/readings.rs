//! The values of the primitive fields that conditions ask about. They are compared, and never printed.

use std::cmp::Ordering;
use std::collections::TryReserveError;

use super::ids::ObjectId;

/// The value of a primitive field.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Number {
    /// Also a `char`, and a `boolean` as one or zero.
    Integer(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
}

/// The primitive values at the end of one path of fields, such as `ctl.value`.
#[derive(Debug)]
pub struct Reading {
    /// The names of the fields.
    pub path: Vec<String>,
    /// The name of the class that declares the first field. For a later field, a subclass's hides any other.
    pub owner: String,
    /// Each object at which the path starts, with its value, in any order.
    pub values: Vec<(ObjectId, Number)>,
}

/// The values that a source has read so far.
#[derive(Debug, Default)]
pub struct Readings(Vec<Reading>);

impl Readings {
    /// Records a value under its path, and under the class that declares the path's first field.
    pub fn add(
        &mut self,
        path: &[String],
        owner: &str,
        object: ObjectId,
        value: Number,
    ) -> Result<(), TryReserveError> {
        let known = self.0.iter().rposition(|reading| reading.owner == owner && reading.path == path);
        let index = known.unwrap_or_else(|| {
            self.0.push(Reading { path: path.to_vec(), owner: owner.to_owned(), values: Vec::new() });
            self.0.len() - 1
        });
        let values = &mut self.0[index].values;
        values.try_reserve(1)?;
        values.push((object, value));
        Ok(())
    }

    pub(super) fn into_vec(self) -> Vec<Reading> {
        self.0
    }
}

impl Number {
    /// Takes the letter of a field's type signature, such as `I`, and its bits, sign-extended to 64.
    pub fn of_field(letter: u8, bits: i64) -> Self {
        match letter {
            b'F' => Self::Float(f32::from_bits(bits as u32)),
            b'D' => Self::Double(f64::from_bits(bits as u64)),
            _ => Self::Integer(bits),
        }
    }

    /// Compares at this number's precision, so that a `float` of 0.1 equals the 0.1 of a set file.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(own), Self::Integer(other)) => Some(own.cmp(&other)),
            (Self::Float(own), _) => own.partial_cmp(&(other.as_double() as f32)),
            _ => self.as_double().partial_cmp(&other.as_double()),
        }
    }

    fn as_double(self) -> f64 {
        match self {
            Self::Integer(number) => number as f64,
            Self::Float(number) => number.into(),
            Self::Double(number) => number,
        }
    }
}
