//! Who owns the native memory and the handles behind the JDK's objects.

use heapsets_engine::heap::NativeResource;
use heapsets_sketch::Sketch;

/// `expected` has every owner, with its bytes and its handles.
#[track_caller]
fn check(heap: &str, expected: &[(&str, u64, u32)]) {
    let names = [
        (":Buffer", ":java.nio.DirectByteBuffer<java.nio.Buffer"),
        (":Cleaner", ":jdk.internal.ref.Cleaner"),
        (":Deallocator", ":java.nio.DirectByteBuffer$Deallocator"),
        (":Cleanable", ":jdk.internal.ref.CleanerImpl$PhantomCleanableRef<jdk.internal.ref.PhantomCleanable"),
        (":FileCleanable", ":java.io.FileCleanable<jdk.internal.ref.PhantomCleanable"),
        (":Descriptor", ":java.io.FileDescriptor"),
        (":Channel", ":sun.nio.ch.SocketChannelImpl<java.nio.channels.spi.AbstractInterruptibleChannel"),
        (":Stream", ":java.util.zip.Inflater$InflaterZStreamRef"),
        (":Session", ":jdk.internal.foreign.MemorySessionImpl"),
        (":Cleanup", ":jdk.internal.foreign.SegmentFactories$1"),
    ];
    let sketch =
        Sketch::new(&names.iter().fold(heap.to_owned(), |heap, (short, full)| heap.replace(short, full)));
    let resource =
        |&(owner, bytes, handles)| NativeResource { owner: sketch.object_id(owner), bytes, handles };
    let mut expected: Vec<_> = expected.iter().map(resource).collect();
    expected.sort_by_key(|resource| resource.owner);
    assert_eq!(sketch.builder().build().unwrap().native_resources(), expected);
}

const ALLOCATED: &str = "
    @Cleaners FIRST record:Cleaner thunk block:Deallocator address =1000 size =100
    buffer:Buffer address =1000 capacity =100 cleaner record
";

#[test]
fn a_buffer_counts_once_however_it_is_held() {
    let slices = "record ~phantom buffer
        @App A slice:Buffer address =1010 capacity =20 att buffer
        @App B duplicate:Buffer address =1000 capacity =100 att buffer";
    check(&format!("{ALLOCATED}{slices}"), &[("buffer", 100, 0)]);
    check(
        &format!("{ALLOCATED}record ~phantom buffer\n@App A soft:Soft ~soft buffer"),
        &[("buffer", 100, 0)],
    );
}

#[test]
fn a_dead_buffer_counts_under_its_record_and_a_freed_one_not_at_all() {
    check(ALLOCATED, &[("record", 100, 0)]);
    check(&format!("{ALLOCATED}record ~phantom buffer"), &[("record", 100, 0)]);
    check(&format!("{ALLOCATED}record ~phantom buffer\n@App A weak:Weak ~ buffer"), &[("record", 100, 0)]);
    check(&format!("{ALLOCATED}record ~phantom buffer\n@App A buffer\nrecord prev record"), &[]);
}

#[test]
fn wrappers_count_the_bytes_that_nothing_else_has() {
    let wrappers = "record ~phantom buffer
        @App A buffer
        @App B inside:Buffer address =1020 capacity =50
        @App C across:Buffer address =990 capacity =120
        @App D large:Buffer address =2000 capacity =160
        @App E again:Buffer address =2000 capacity =10
        @App F beyond:Buffer address =2100 capacity =100
        @App G view:Buffer address =3000 capacity =100 segment segment:Segment
        @App H reader:jdk.internal.jimage.BasicImageReader memoryMap readOnly:Buffer att image:Buffer address =5000 capacity =100
        garbage:Buffer address =4000 capacity =100";
    let expected = [("buffer", 100, 0), ("across", 20, 0), ("large", 160, 0), ("beyond", 40, 0)];
    check(&format!("{ALLOCATED}{wrappers}"), &expected);
}

#[test]
fn an_arena_owns_its_segments_until_it_is_closed() {
    let list = "list:List fst first:Cleanup val$buf =1000 val$alignedSize =10 next second:Cleanup val$buf =2000 val$alignedSize =5";
    check(&format!("@App A segment:Segment scope arena:Session resourceList {list}"), &[("arena", 15, 0)]);
    check(&format!("@Cleaners ALL record:Cleanable action {list}"), &[("record", 15, 0)]);
    check(
        "@App A closed:Segment unmapper block:sun.nio.ch.FileChannelImpl$Unmapper address =1000 size =10",
        &[],
    );
}

#[test]
fn the_first_segment_of_a_confined_arena_counts_like_the_others() {
    let arena =
        "@jdk.internal.foreign.MemorySessionImpl$ResourceList$ResourceCleanup CLOSED_LIST closed:Nothing
        @App A arena:Session resourceList list:List cache first:Cleanup val$buf =1000 val$alignedSize =10";
    check(arena, &[("arena", 10, 0)]);
    check(&format!("{arena}\nlist fst closed"), &[]);
}

#[test]
fn an_inflater_counts_until_it_is_ended() {
    let inflater = |address| {
        format!(
            "@Cleaners ALL record:Cleanable ~phantom inflater:Inflater zsRef state:Stream address ={address}\nrecord action state\n"
        )
    };
    check(&(inflater(8) + "@App A inflater"), &[("inflater", 0, 1)]);
    check(&(inflater(0) + "@App A inflater"), &[]);
    check(&inflater(8), &[("record", 0, 1)]);
    let only_for_a_stream =
        "@Cleaners MORE other:Cleanable action release:Release inf inflater\nother ~phantom in:In\n@App A in";
    check(&(inflater(8) + only_for_a_stream), &[("in", 0, 1)]);
}

#[test]
fn a_dead_object_with_a_finalizer_counts_under_that() {
    let file =
        "@Finalizers ALL record:java.lang.ref.Finalizer ~final file:File fd descriptor:Descriptor fd =7\n";
    check(file, &[("record", 0, 1)]);
    check(&format!("{file}@App A file"), &[("descriptor", 0, 1)]);
}

#[test]
fn a_descriptor_counts_once_and_only_while_it_is_open() {
    let file = "@Cleaners ALL record:FileCleanable fd =7 ~phantom descriptor:Descriptor fd =7\n";
    check(file, &[("record", 0, 1)]);
    check(&format!("{file}@App A descriptor\n@App B same:Descriptor fd =7"), &[("descriptor", 0, 1)]);
    check("@App A closed:Descriptor fd =-1", &[]);
    check("@App A socket:Channel closed =1 fd stale:Descriptor fd =7", &[]);
    let channel =
        "@Cleaners ALL record:Cleanable ~phantom channel:Channel closed =0 fd descriptor:Descriptor fd =7
        record action closer:Closer fd descriptor\n";
    check(channel, &[("record", 0, 1)]);
    check(&format!("{channel}@App A channel"), &[("channel", 0, 1)]);
}

#[test]
fn an_owner_is_live_whatever_the_order_of_the_ids() {
    let heap = "descriptor:Descriptor fd =7\nholder:Holder fd descriptor\n@Plugin KEPT holder\nloader:Loader defines @Plugin\n";
    check(heap, &[]);
    check(&format!("{heap}jni instance:Plugin"), &[("descriptor", 0, 1)]);
}
