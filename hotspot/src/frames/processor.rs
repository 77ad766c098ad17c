//! What differs between the frames of x86-64 and those of AArch64, and is not in HotSpot's tables.

use crate::memory::{Guarded, Memory};
use crate::tables::Tables;

const IS_ARM: bool = cfg!(target_arch = "aarch64");

/// Whether this module knows the frames of the processor.
pub const IS_KNOWN: bool = IS_ARM || cfg!(target_arch = "x86_64");
/// HotSpot's number for `x29` or `rbp`. It counts half registers.
pub const FRAME_POINTER: usize = if IS_ARM { 58 } else { 10 };
/// Graal's frames return to the end of the call with which a handler of deoptimisation starts.
pub const CALL_LENGTH: usize = if IS_ARM { 4 } else { 5 };
/// How far below its frame pointer an interpreted frame has these.
pub const CALLER_SP: usize = 8;
pub const LAST_OPERAND: usize = 16;
pub const METHOD: usize = 24;
pub const MIRROR: usize = if IS_ARM { 48 } else { 32 };
pub const FIRST_LOCAL: usize = if IS_ARM { 64 } else { 56 };

/// The distance from the frame pointer to the JVM's record of a call, in the frame from which the JVM has called Java.
pub fn call_record(tables: &Tables) -> Option<isize> {
    let words = tables.int_constant("frame::entry_frame_call_wrapper_offset").or(IS_ARM.then_some(-8))?;
    Some(8 * words as isize)
}

/// If the instruction at `pc` takes a new stack pointer from a field of the thread, the offset of that field.
pub fn field_with_stack_pointer(memory: &Guarded, pc: usize) -> Option<usize> {
    if IS_ARM {
        // `ldr x8, [x28, #offset]`, with the offset in words in the bits 10 to 21, and then `mov sp, x8`.
        let (load, offset_bits) = (memory.u32(pc), 0xfff << 10);
        (load & !offset_bits == 0xf940_0388 && memory.u32(pc + 4) == 0x9100_011f)
            .then_some((load & offset_bits) >> 7)
    } else {
        // `mov rsp, [r15 + offset]`
        (memory.bytes(pc) == [0x49, 0x8b, 0xa7]).then(|| memory.u32(pc + 3))
    }
}

/// The address in a pointer of generational ZGC, which has its colour in the low bits.
pub fn without_colour(pointer: usize) -> usize {
    // On x86-64, one of the bits 12 to 15 is set, and the address starts right above it.
    pointer >> if IS_ARM { 16 } else { 13 + (pointer >> 12).trailing_zeros().min(3) }
}
