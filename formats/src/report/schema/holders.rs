//! The tree of holders.

use serde::{Deserialize, Serialize};

/// The holders of one capture.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holders {}
