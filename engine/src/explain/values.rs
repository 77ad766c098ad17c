//! Describes an object by the data in it.

use crate::heap::{ObjectId, Snapshot};

/// One short line, such as `"order-17"` or `shop.Receipt{id="r-9"}`. It is `None` if no data of it is known.
pub fn describe(_snapshot: &Snapshot, _object: ObjectId) -> Option<String> {
    None
}
