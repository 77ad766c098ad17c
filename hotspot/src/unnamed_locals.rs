//! Finds the objects that the current thread holds only in local variables which its source code cannot name.
//!
//! The interpreter keeps a variable's value after its block has ended, until the slot is used again. Kotlin also puts
//! the receiver of an inlined function such as `let` in such a slot. JVMTI gives the scopes of variables only to an
//! agent that asks at start-up, and that slows the JVM down. So they are read from HotSpot's record of the method.

use std::ops::Range;

use heapsets_bindings::{Capability, Env, Flow, Jni, Object, Result, Source, Variable};

use crate::deoptimisation::Deoptimise;
use crate::heap_walk;
use crate::jvm::HotSpot;
use crate::memory::{Guarded, Memory, pointer, possible};

const CURRENT_THREAD: i64 = 1;
const UNNAMED: i64 = 2;
const NAMED: i64 = 3;

/// The end of a `ConstMethod` has these optional parts, the last first. A table is followed by its length.
const ANNOTATIONS: [&str; 4] =
    ["method_annotations", "parameter_annotations", "type_annotations", "default_annotations"];
const GENERIC_SIGNATURE: &str = "generic_signature";
const TABLES: [(&str, &str); 4] = [
    ("method_parameters", "MethodParametersElement"),
    ("checked_exceptions", "CheckedExceptionElement"),
    ("exception_table", "ExceptionTableElement"),
    ("localvariable_table", "LocalVariableTableElement"),
];

impl HotSpot {
    /// It makes one short pause. It finds nothing in a method without debug information, or on an unknown JVM.
    pub fn in_unnamed_locals<'f>(&self, env: &Env, jni: &Jni<'f>) -> Result<Vec<Object<'f>>> {
        let (Some(layout), Some(memory)) = (Layout::of(self), Guarded::open()) else { return Ok(Vec::new()) };
        let scratch = Env::new(env.vm(), &[Capability::TagObjects])?;
        scratch.set_tag(env.current_thread(jni)?, CURRENT_THREAD)?;
        heap_walk::follow_references(&scratch, Deoptimise::IfUnavoidable, move |visit| {
            let reference = visit.reference;
            if let Source::Frame { thread, method, variable, .. } = reference.source {
                let own = method.zip(variable).filter(|_| thread == CURRENT_THREAD);
                let is_unnamed =
                    own.and_then(|(method, it)| layout.is_unnamed(&memory, method.address(), it));
                if matches!(*reference.tag, 0 | UNNAMED) {
                    *reference.tag = if is_unnamed == Some(true) { UNNAMED } else { NAMED };
                }
            }
            Flow::Skip
        })?;
        Ok(scratch.objects_with_tags(jni, &[UNNAMED])?.into_iter().map(|(object, _)| object).collect())
    }
}

/// Offsets, flags and sizes within HotSpot's records of a method.
struct Layout {
    const_method: usize,
    size: usize,
    flags: usize,
    max_locals: usize,
    annotations: Vec<usize>,
    generic_signature: usize,
    /// The flag of each table, and the size of a row.
    tables: Vec<(usize, usize)>,
    /// Within a row of the last table.
    start: usize,
    length: usize,
    slot: usize,
}

impl Layout {
    fn of(hotspot: &HotSpot) -> Option<Self> {
        let of_method = |name, type_name| hotspot.offset("ConstMethod", name, &[type_name]);
        let of_row = |name| hotspot.offset("LocalVariableTableElement", name, &["u2"]);
        // JDK 21 has moved the flags into a class of their own.
        let flag = |name: &str| {
            let names = [format!("ConstMethod::_has_{name}"), format!("ConstMethodFlags::_misc_has_{name}")];
            names.iter().find_map(|name| usize::try_from(hotspot.tables.int_constant(name)?).ok())
        };
        let table = |&(name, row): &(&str, &str)| flag(name).zip(hotspot.tables.size(row));
        (hotspot.is_known() && cfg!(target_endian = "little")).then_some(Self {
            const_method: hotspot.offset("Method", "_constMethod", &["ConstMethod*"])?,
            size: of_method("_constMethod_size", "int")?,
            flags: of_method("_flags", "u2").or_else(|| of_method("_flags._flags", "u4"))?,
            max_locals: of_method("_max_locals", "u2")?,
            annotations: ANNOTATIONS.into_iter().map(flag).collect::<Option<_>>()?,
            generic_signature: flag(GENERIC_SIGNATURE)?,
            tables: TABLES.iter().map(table).collect::<Option<_>>()?,
            start: of_row("start_bci")?,
            length: of_row("length")?,
            slot: of_row("slot")?,
        })
    }

    /// Returns `None` if the method does not say. `id` is a `jmethodID`, which points to a pointer to the method.
    fn is_unnamed(&self, memory: &Guarded, id: usize, variable: Variable) -> Option<bool> {
        memory.trim();
        let method = pointer(memory, pointer(memory, possible(id)?)? + self.const_method)?;
        let (position, slot) = (usize::from(variable.position), usize::from(variable.slot));
        let (table, row_size) = self.variables(memory, method)?;
        let is_named = table.step_by(row_size).any(|row| {
            let start = memory.u16(row + self.start);
            memory.u16(row + self.slot) == slot
                && (start..start + memory.u16(row + self.length)).contains(&position)
        });
        let is_operand = slot >= memory.u16(method + self.max_locals);
        (!memory.has_failed()).then_some(!is_named && !is_operand)
    }

    /// The addresses of the table of local variables, and the size of a row.
    fn variables(&self, memory: &Guarded, method: usize) -> Option<(Range<usize>, usize)> {
        // All these flags are in the low 16 bits.
        let has = |flag: usize| memory.u16(method + self.flags) & flag != 0;
        let words = memory
            .u32(method + self.size)
            .checked_sub(self.annotations.iter().filter(|&&it| has(it)).count())?;
        let mut end = method + size_of::<usize>() * words - 2 * usize::from(has(self.generic_signature));
        let mut last = None;
        for &(flag, row_size) in &self.tables {
            last = None;
            if has(flag) {
                let length_at = end.checked_sub(2)?;
                end = length_at
                    .checked_sub(row_size * memory.u16(length_at))
                    .filter(|&start| start > method)?;
                last = Some((end..length_at, row_size));
            }
        }
        last
    }
}
