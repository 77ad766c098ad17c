//! What a path of fields in a `<where>` means, such as `ctl.value`.
//!
//! A source follows the path to read the primitive at its end, and the evaluation follows it again in the
//! graph. Both go through [`follow`], so they end at the same field.

/// A way to read the instance fields of objects, by the names on one path.
pub trait FieldAccess {
    /// An object, as this reader knows it.
    type Object: Copy;
    /// A field, as this reader knows it.
    type Field;
    /// Why an object could not be read.
    type Error;

    /// The object's field with the name at `position` of the path. Where a subclass hides a field with
    /// another of the same name, it is the subclass's.
    fn field(&mut self, object: Self::Object, position: usize) -> Result<Option<Self::Field>, Self::Error>;

    /// Whether a field holds references.
    fn is_reference(&self, field: &Self::Field) -> bool;

    /// The value of a reference field, unless it is null.
    fn reference(&self, object: Self::Object, field: &Self::Field) -> Option<Self::Object>;
}

/// Where a path of fields has led.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PathEnd<Object, Field> {
    /// To its last field, in this object.
    Field(Object, Field),
    /// To a null before its last field.
    Null,
    /// To an object that has no field of the name at this position, or a primitive one where the path goes on.
    Missing(Object, usize),
}

/// Follows a path of `length` fields. The caller picks the `first`, because for that name a set may mean a
/// field that a subclass hides.
#[inline]
pub fn follow<A: FieldAccess>(
    access: &mut A,
    mut object: A::Object,
    first: A::Field,
    length: usize,
) -> Result<PathEnd<A::Object, A::Field>, A::Error> {
    let mut field = first;
    for position in 1..length {
        if !access.is_reference(&field) {
            return Ok(PathEnd::Missing(object, position - 1));
        }
        let Some(next) = access.reference(object, &field) else { return Ok(PathEnd::Null) };
        let Some(next_field) = access.field(next, position)? else {
            return Ok(PathEnd::Missing(next, position));
        };
        (object, field) = (next, next_field);
    }
    Ok(PathEnd::Field(object, field))
}
