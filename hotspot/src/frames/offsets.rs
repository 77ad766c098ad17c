//! Where the running JVM keeps what describes its frames. The tables say which of several forms it has.

use super::processor;
use crate::tables::Tables;
use crate::thread_list::ThreadList;

/// All that is needed to read frames, besides the layout of objects and classes.
#[derive(Debug, Clone)]
pub struct FrameLayout {
    pub(super) threads: ThreadOffsets,
    pub(super) code_cache: CodeCacheOffsets,
    pub(super) blob: BlobOffsets,
    pub(super) compiled: CompiledOffsets,
    pub(super) oop_maps: OopMapFormat,
    pub(super) locations: LocationFormat,
    /// The encoding of [`Numbers`](super::reading::Numbers).
    pub(super) skips_zero: bool,
    /// The address of the JVM's table of its own symbols, which has the names of injected fields.
    pub(super) vm_symbols: Option<usize>,
    /// What a compressed null gives if it is expanded like any other reference.
    pub(super) expanded_null: usize,
    /// ZGC has no bounds to check a reference against.
    pub(super) has_heap_bounds: bool,
    /// Generational ZGC keeps colours in the low bits of a handle.
    pub(super) has_coloured_handles: bool,
}

#[derive(Debug, Clone)]
pub struct ThreadOffsets {
    pub list: ThreadList,
    pub object: usize,
    pub object_is_handle: bool,
    /// The handle of the mounted virtual thread, or else of the thread itself.
    pub current: Option<usize>,
    pub stack_base: usize,
    pub stack_size: usize,
    /// An *anchor* says where the newest Java frame is, while the thread runs other code.
    pub anchor: usize,
    pub anchor_sp: usize,
    pub anchor_fp: usize,
    pub anchor_pc: usize,
    /// From the frame pointer of an entry frame to the record of its call, which has the anchor before that call.
    pub call_record: isize,
    pub call_anchor: usize,
    pub continuation_entry: Option<usize>,
    pub continuation_entry_size: usize,
}

#[derive(Debug, Clone)]
pub struct CodeCacheOffsets {
    pub heaps: CodeHeaps,
    /// These four are within a heap of code.
    pub low: usize,
    pub high: usize,
    pub segment_map: usize,
    pub segment_shift: usize,
    pub block_is_used: usize,
    pub block_header_size: usize,
    /// The address of the pointer to the interpreter's code, and two offsets within what it points to.
    pub interpreter: usize,
    pub interpreter_start: usize,
    pub interpreter_length: usize,
    /// The address of the address to which a Java method returns when the JVM has called it.
    pub call_stub_return: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum CodeHeaps {
    One(usize),
    Several { list: usize, length: usize, data: usize },
}

/// A *blob* is one piece of generated code, with a header.
#[derive(Debug, Clone)]
pub struct BlobOffsets {
    pub name: usize,
    pub size: usize,
    pub frame_size: usize,
    pub oop_maps: usize,
    pub code: Part,
    pub upcall: Option<UpcallOffsets>,
}

/// A stub through which native code calls Java by the foreign function API.
#[derive(Debug, Clone, Copy)]
pub struct UpcallOffsets {
    pub kind: usize,
    pub upcall_kind: u8,
    pub frame_data: usize,
    pub anchor: usize,
}

/// Offsets within the blob of a compiled method.
#[derive(Debug, Clone)]
pub struct CompiledOffsets {
    pub method: usize,
    pub level: usize,
    pub original_pc: usize,
    pub deoptimisation_handlers: Vec<Part>,
    pub constants: [Part; 2],
    pub metadata: Part,
    pub scopes: Part,
    /// The sorted records that lead from a place in the code to its scopes.
    pub records: [Part; 2],
    pub record_size: usize,
    pub record_pc: usize,
    pub record_scope: usize,
    pub record_objects: usize,
}

/// Where a part of a blob starts: at the sum of some fields of its header.
#[derive(Debug, Clone, Copy, Default)]
pub struct Part {
    /// A pointer. Without one, the sum starts with the blob's own address.
    pub base: Option<usize>,
    pub int: Option<usize>,
    pub short: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct OopMapFormat {
    pub set: OopMapSet,
    pub set_count: usize,
    pub map_count: usize,
    pub type_mask: usize,
    pub register_shift: u32,
    /// The four types of entry.
    pub wide: usize,
    pub narrow: usize,
    pub saved_register: usize,
    pub derived: usize,
    /// JDK 8 has a fifth, which holds no reference.
    pub plain_value: Option<usize>,
    /// Numbers from this one on are stack slots of four bytes, and lower ones are registers.
    pub first_stack_slot: usize,
}

#[derive(Debug, Clone, Copy)]
pub enum OopMapSet {
    /// JDK 8: an array of pointers to maps.
    Pointers { maps: usize, pc: usize, data: usize },
    /// Later: a header, pairs of offsets, and the maps, in one block.
    Packed { header_size: usize, pair_size: usize, pc: usize, map: usize, map_header_size: usize },
}

/// How a scope says where a variable is.
#[derive(Debug, Clone)]
pub struct LocationFormat {
    pub type_mask: usize,
    pub register_mask: usize,
    pub offset_shift: u32,
    pub wide: usize,
    pub narrow: usize,
}

const INT: &[&str] = &["int"];
const ADDRESS: &[&str] = &["address"];

impl FrameLayout {
    /// Gives `None` if the tables lack an entry, or on a processor whose frames this module does not know.
    pub fn from_tables(tables: &Tables) -> Option<Self> {
        // Before this flag came with 8u60, a call of a method handle moved the stack pointer in its own way.
        if !processor::IS_KNOWN || tables.flag("PreserveFramePointer").is_none() {
            return None;
        }
        let is_zgc = tables.is_on("UseZGC");
        let knows_colours = tables.has_field("ZGlobalsForVMStructs", "_ZPointerLoadShift");
        let is_generational = tables.flag("ZGenerational").is_none() || tables.is_on("ZGenerational");
        let bases = [
            ("CompressedOops", "_base"),
            ("CompressedOops", "_narrow_oop._base"),
            ("Universe", "_narrow_oop._base"),
        ];
        // SAFETY: an address is a word.
        let base = |(owner, name)| unsafe { tables.value(owner, name, ADDRESS) };
        Some(Self {
            threads: ThreadOffsets::of(tables)?,
            code_cache: CodeCacheOffsets::of(tables)?,
            blob: BlobOffsets::of(tables)?,
            compiled: CompiledOffsets::of(tables)?,
            oop_maps: OopMapFormat::of(tables)?,
            locations: LocationFormat {
                type_mask: constant(tables, "Location::TYPE_MASK")?,
                register_mask: constant(tables, "Location::WHERE_MASK")?,
                offset_shift: shift(tables, "Location::OFFSET_SHIFT")?,
                wide: constant(tables, "Location::oop")?,
                narrow: constant(tables, "Location::narrowoop")?,
            },
            // No entry names the encoding, but this field came with the same release. With the wrong encoding,
            // the scopes of a frame do not lead to its method.
            skips_zero: tables.has_field("GrowableArrayBase", "_capacity"),
            vm_symbols: tables.address("Symbol", "_vm_symbols[0]", &["Symbol*"]),
            expanded_null: bases.into_iter().find_map(base).unwrap_or(0),
            has_heap_bounds: !is_zgc,
            has_coloured_handles: is_zgc && knows_colours && is_generational,
        })
    }
}

impl ThreadOffsets {
    fn of(tables: &Tables) -> Option<Self> {
        let thread = |name, types: &[&str]| {
            tables.offset("JavaThread", name, types).or(tables.offset("Thread", name, types))
        };
        let anchor = |name| tables.offset("JavaFrameAnchor", name, &["intptr_t*", "address"]);
        Some(Self {
            list: ThreadList::of(tables)?,
            object: thread("_threadObj", &["oop", "OopHandle"])?,
            object_is_handle: thread("_threadObj", &["OopHandle"]).is_some(),
            current: thread("_vthread", &["OopHandle"]),
            stack_base: thread("_stack_base", ADDRESS)?,
            stack_size: thread("_stack_size", &["size_t"])?,
            anchor: thread("_anchor", &["JavaFrameAnchor"])?,
            anchor_sp: anchor("_last_Java_sp")?,
            anchor_fp: anchor("_last_Java_fp")?,
            anchor_pc: anchor("_last_Java_pc")?,
            call_record: processor::call_record(tables)?,
            call_anchor: tables.offset("JavaCallWrapper", "_anchor", &["JavaFrameAnchor"])?,
            continuation_entry: thread("_cont_entry", &["ContinuationEntry*"]),
            // JDK 21 does not export the size. With a wrong one, the walk does not find the next frame.
            continuation_entry_size: tables.size("ContinuationEntry").unwrap_or(64).next_multiple_of(16),
        })
    }
}

impl CodeCacheOffsets {
    fn of(tables: &Tables) -> Option<Self> {
        let space = |name, bound| {
            let space = tables.offset("CodeHeap", name, &["VirtualSpace"])?;
            Some(space + tables.offset("VirtualSpace", bound, &["char*"])?)
        };
        let length = |owner| tables.offset(owner, "_len", INT);
        let heaps = match tables.address("CodeCache", "_heap", &["CodeHeap*"]) {
            Some(heap) => CodeHeaps::One(heap),
            None => CodeHeaps::Several {
                list: tables.address("CodeCache", "_heaps", &["GrowableArray<CodeHeap*>*"])?,
                length: length("GrowableArrayBase").or(length("GenericGrowableArray"))?,
                data: tables.offset("GrowableArray<int>", "_data", &["int*"])?,
            },
        };
        Some(Self {
            heaps,
            low: space("_memory", "_low")?,
            high: space("_memory", "_high")?,
            segment_map: space("_segmap", "_low")?,
            segment_shift: tables.offset("CodeHeap", "_log2_segment_size", INT)?,
            block_is_used: tables.offset("HeapBlock::Header", "_used", &["bool"])?,
            block_header_size: tables.size("HeapBlock")?,
            interpreter: tables.address("AbstractInterpreter", "_code", &["StubQueue*"])?,
            interpreter_start: tables.offset("StubQueue", "_stub_buffer", ADDRESS)?,
            interpreter_length: tables.offset("StubQueue", "_buffer_limit", INT)?,
            call_stub_return: tables.address("StubRoutines", "_call_stub_return_address", ADDRESS)?,
        })
    }
}

impl BlobOffsets {
    fn of(tables: &Tables) -> Option<Self> {
        let upcall = || {
            Some(UpcallOffsets {
                kind: tables.offset("CodeBlob", "_kind", &["CodeBlobKind"])?,
                upcall_kind: tables.int_constant("CodeBlobKind::Upcall")?.try_into().ok()?,
                frame_data: tables.offset("UpcallStub", "_frame_data_offset", &["ByteSize"])?,
                anchor: tables.offset("UpcallStub::FrameData", "jfa", &["JavaFrameAnchor"])?,
            })
        };
        Some(Self {
            name: header_field(tables, "_name", &["const char*"])?,
            size: header_field(tables, "_size", INT)?,
            frame_size: header_field(tables, "_frame_size", INT)?,
            oop_maps: header_field(tables, "_oop_maps", &["OopMapSet*", "ImmutableOopMapSet*"])?,
            code: Part::first_of(tables, &["_code_begin", "_code_offset"])?,
            upcall: upcall(),
        })
    }
}

impl CompiledOffsets {
    fn of(tables: &Tables) -> Option<Self> {
        let part = |name| Part::first_of(tables, &[name]);
        let pointer = |name| header_field(tables, name, ADDRESS);
        let record = |name| tables.offset("PcDesc", name, INT);
        // Releases have moved one part after another out of the blob.
        let (scopes, records) = match pointer("_immutable_data") {
            None => (
                Part::first_of(tables, &["_scopes_data_begin", "_scopes_data_offset"])?,
                [part("_scopes_pcs_offset")?, part("_dependencies_offset")?],
            ),
            base => {
                let scopes = Part { base, ..part("_scopes_data_offset")? };
                (scopes, [Part { base, ..part("_scopes_pcs_offset")? }, scopes])
            }
        };
        let (constants, metadata) = match (part("_oops_offset"), pointer("_mutable_data")) {
            (Some(start), _) => ([start, part("_metadata_offset")?], part("_metadata_offset")?),
            (None, None) => {
                let short = Some(header_field(tables, "_metadata_offset", &["u2"])?);
                let metadata = Part { short, ..part("_data_offset")? };
                ([part("_data_offset")?, metadata], metadata)
            }
            (None, base) => {
                ([part("_data_offset")?, part("_size")?], Part { base, ..part("_relocation_size")? })
            }
        };
        let handler = ["_deoptimize_offset", "_deopt_handler_begin", "_deopt_handler_offset"];
        let for_method_handles =
            ["_deoptimize_mh_offset", "_deopt_mh_handler_begin", "_deopt_mh_handler_offset"];
        let mut deoptimisation_handlers = vec![Part::first_of(tables, &handler)?];
        deoptimisation_handlers.extend(Part::first_of(tables, &for_method_handles));
        Some(Self {
            method: header_field(tables, "_method", &["Method*"])?,
            level: header_field(tables, "_comp_level", &["int", "CompLevel"])?,
            original_pc: header_field(tables, "_orig_pc_offset", INT)?,
            deoptimisation_handlers,
            constants,
            metadata,
            scopes,
            records,
            record_size: tables.size("PcDesc").filter(|&size| size != 0)?,
            record_pc: record("_pc_offset")?,
            record_scope: record("_scope_decode_offset")?,
            record_objects: record("_obj_decode_offset")?,
        })
    }
}

impl Part {
    /// By the first of these fields that exists, be it a pointer or an offset.
    fn first_of(tables: &Tables, names: &[&str]) -> Option<Self> {
        names.iter().find_map(|name| {
            let (base, int) = (header_field(tables, name, ADDRESS), header_field(tables, name, INT));
            base.or(int).map(|_| Self { base, int, short: None })
        })
    }
}

impl OopMapFormat {
    fn of(tables: &Tables) -> Option<Self> {
        let int = |owner, name| tables.offset(owner, name, INT);
        let value = |name| constant(tables, &format!("OopMapValue::{name}"));
        let (set, set_count, map_count) = match tables.size("ImmutableOopMapSet") {
            Some(header_size) => {
                let set = OopMapSet::Packed {
                    header_size,
                    pair_size: tables.size("ImmutableOopMapPair")?,
                    pc: int("ImmutableOopMapPair", "_pc_offset")?,
                    map: int("ImmutableOopMapPair", "_oopmap_offset")?,
                    map_header_size: tables.size("ImmutableOopMap")?,
                };
                (set, int("ImmutableOopMapSet", "_count")?, int("ImmutableOopMap", "_count")?)
            }
            None => {
                let set = OopMapSet::Pointers {
                    maps: tables.offset("OopMapSet", "_om_data", &["OopMap**"])?,
                    pc: int("OopMap", "_pc_offset")?,
                    data: tables.offset("OopMap", "_omv_data", &["unsigned char*"])?,
                };
                (set, int("OopMapSet", "_om_count")?, int("OopMap", "_omv_count")?)
            }
        };
        let registers = constant(tables, "ConcreteRegisterImpl::number_of_registers")?;
        // SAFETY: a `VMReg` is a pointer.
        let first_stack_slot: usize = unsafe { tables.value("VMRegImpl", "stack0", &["VMReg"]) }?;
        Some(Self {
            set,
            set_count,
            map_count,
            type_mask: value("type_mask_in_place")?,
            register_shift: shift(tables, "OopMapValue::register_shift")?,
            wide: value("oop_value")?,
            narrow: value("narrowoop_value")?,
            saved_register: value("callee_saved_value")?,
            derived: value("derived_oop_value")?,
            plain_value: value("value_value"),
            // Older releases store the number in the pointer. Newer ones have a real pointer there.
            first_stack_slot: first_stack_slot.min(registers.next_multiple_of(8)),
        })
    }
}

/// A field in the header of a blob, in whichever class this release declares it.
fn header_field(tables: &Tables, name: &str, types: &[&str]) -> Option<usize> {
    ["nmethod", "CompiledMethod", "CodeBlob"].into_iter().find_map(|owner| tables.offset(owner, name, types))
}

fn constant(tables: &Tables, name: &str) -> Option<usize> {
    tables.int_constant(name)?.try_into().ok()
}

fn shift(tables: &Tables, name: &str) -> Option<u32> {
    tables.int_constant(name)?.try_into().ok().filter(|&shift| shift < 32)
}
