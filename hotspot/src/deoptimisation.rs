//! Starts FollowReferences without the JVM's costly first step.
//!
//! From JDK 16 on, HotSpot first deoptimises each compiled frame in which the JIT has optimised an object away.
//! That takes a safepoint for each frame, and memory that no limit of ours sees. It skips the step if the walk's
//! filter leaves out untagged objects, since an object that does not exist has no tag. So:
//!
//! 1. Every thread gets a tag. The JVM reports threads first, so the filter hides nothing before the first callback.
//! 2. The walk starts with that filter.
//! 3. The first callback clears the filter, which HotSpot keeps in a static variable.
//!
//! The variable belongs to our own call, for which the JVM holds a lock that keeps other agents' walks out. It is
//! not exported. A trial walk looks for it once, and checks that clearing it has the expected effect.

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;
use std::sync::OnceLock;

use heapsets_bindings::{Capability, Env, Error, Flow, Reference, Result, Source, Tag, Weak};
use heapsets_os::libraries::writable_data;

use crate::faults;
use crate::tables::read;

const FIRST_VERSION: u32 = 16;
/// Both filters leave out untagged objects. Their high bits mean nothing to the JVM, and mark its copy of them.
const TRIAL_FILTER: i32 = 0x5e71_c308;
const FILTER: i32 = 0x48e9_7b08;
/// For a thread that has no other tag. No caller ever sees it.
const THREAD_TAG: Tag = Tag::MIN;

/// Whether a walk lets the JVM deoptimise compiled frames first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Deoptimise {
    /// Only on a JVM where [`can_skip_deoptimisation`] is false. What only an optimised-away object holds is not
    /// reported.
    IfUnavoidable,
    /// The JVM puts the objects that were optimised away on the heap, and reports them.
    Yes,
}

/// Whether a walk can do without the step. The first call on JDK 16 or later makes a very short pause.
pub fn can_skip_deoptimisation(env: &Env) -> Result<bool> {
    Ok(!has_step(env) || filter_address(env)?.is_some())
}

/// Calls FollowReferences with no filter, as far as `visit` can tell.
///
/// # Safety
/// As for [`Env::follow_references`].
pub unsafe fn follow_references(
    env: &Env,
    deoptimise: Deoptimise,
    mut visit: impl FnMut(Reference<'_>) -> Flow + Send,
) -> Result<()> {
    let skips = deoptimise == Deoptimise::IfUnavoidable && has_step(env);
    let mut uncleared = if skips { filter_address(env)? } else { None };
    let (filter, _tags) = if uncleared.is_some() { (FILTER, Some(ThreadTags::add(env)?)) } else { (0, None) };
    let unfiltered = |reference: Reference<'_>| {
        if let Some(address) = uncleared {
            // SAFETY: the trial has found the variable there, and this is a callback of the walk that it is for.
            if reference.source != Source::Thread || !unsafe { clear(address, FILTER) } {
                return Flow::Stop;
            }
            uncleared = None;
        }
        if *reference.tag == THREAD_TAG {
            *reference.tag = 0;
        }
        visit(reference)
    };
    // SAFETY: the caller vouches for `visit`. The filter, under which the JVM follows all that it hides, is
    // cleared before any object is visited.
    unsafe { env.follow_references(filter, unfiltered) }?;
    uncleared.map_or(Ok(()), |_| Err(Error::Jni("a heap walk without deoptimisation")))
}

fn has_step(env: &Env) -> bool {
    env.java_version() >= FIRST_VERSION && env.is_hotspot()
}

fn filter_address(env: &Env) -> Result<Option<usize>> {
    static ADDRESS: OnceLock<Option<usize>> = OnceLock::new();
    if let Some(&address) = ADDRESS.get() {
        return Ok(address);
    }
    let address = if faults::hides_filter() { None } else { trial(env)? };
    Ok(*ADDRESS.get_or_init(|| address))
}

/// Finds the variable. It is the right one if the JVM reports an untagged object once it is cleared.
fn trial(env: &Env) -> Result<Option<usize>> {
    let scratch = Env::new(env.vm(), &[Capability::TagObjects])?;
    let (data, tags) = (writable_data(env.vm().code_address()), ThreadTags::add(&scratch)?);
    let (mut found, mut is_confirmed, mut threads_left) = (None, false, tags.threads.len());
    let visit = |reference: Reference<'_>| {
        if found.is_none() && reference.source == Source::Thread {
            // SAFETY: the ranges are the JVM's own data, and the variable is that of this walk.
            found = unsafe { find(&data, TRIAL_FILTER).filter(|&address| clear(address, TRIAL_FILTER)) };
        }
        is_confirmed = *reference.tag == 0;
        threads_left = threads_left.saturating_sub(usize::from(reference.source == Source::Thread));
        let goes_on = found.is_some() && !is_confirmed && threads_left > 0 && reference.holder.is_none();
        if goes_on { Flow::Skip } else { Flow::Stop }
    };
    // SAFETY: the walk ends among the roots, before the JVM visits any object.
    unsafe { scratch.follow_references(TRIAL_FILTER, visit) }?;
    Ok(found.filter(|_| is_confirmed))
}

/// The address of the only variable that has this value.
///
/// # Safety
/// The ranges can be read.
unsafe fn find(data: &[Range<usize>], value: i32) -> Option<usize> {
    let variables = data.iter().flat_map(|range| (range.start.next_multiple_of(4)..range.end - 3).step_by(4));
    // SAFETY: the caller vouches for the ranges. Other threads may write there, and any value will do.
    let mut matches = variables
        .filter(|&address| unsafe { with_exposed_provenance_mut::<i32>(address).read_volatile() } == value);
    matches.next().filter(|_| matches.next().is_none())
}

/// Returns false, and changes nothing, if the variable has another value than `expected`.
///
/// # Safety
/// The address is in the JVM's writable data, and this is a callback of a walk with that filter.
unsafe fn clear(address: usize, expected: i32) -> bool {
    // SAFETY: the caller vouches for the address. During a walk, only the current thread uses its filter.
    unsafe {
        let is_ours = read::<i32>(address) == expected;
        if is_ours {
            with_exposed_provenance_mut::<i32>(address).write_volatile(0);
        }
        is_ours
    }
}

/// The threads that have been given [`THREAD_TAG`]. Those that still have it lose it when this is dropped.
struct ThreadTags<'a> {
    env: &'a Env,
    threads: Vec<Weak>,
}

impl<'a> ThreadTags<'a> {
    fn add(env: &'a Env) -> Result<Self> {
        let mut tags = Self { env, threads: Vec::new() };
        // SAFETY: the closure captures no other `Jni`.
        unsafe {
            env.vm().with_jni(|jni| {
                let threads = env.threads(jni)?;
                // A frame of its own, as -Xcheck:jni counts the references in the current one.
                jni.frame(|jni| {
                    for thread in threads {
                        if env.tag(thread)? == 0 {
                            tags.threads.push(jni.weak(thread).ok_or(Error::Memory)?);
                            env.set_tag(thread, THREAD_TAG)?;
                        }
                    }
                    Ok::<_, Error>(())
                })
            })
        }??;
        Ok(tags)
    }
}

impl Drop for ThreadTags<'_> {
    fn drop(&mut self) {
        let Self { env, threads } = self;
        for thread in threads {
            // SAFETY: the closure captures no other `Jni`.
            let _ = unsafe {
                env.vm().with_jni(|jni| {
                    let tagged = jni.upgrade(thread).filter(|&thread| env.tag(thread) == Ok(THREAD_TAG));
                    tagged.map(|thread| env.set_tag(thread, 0))
                })
            };
        }
    }
}
