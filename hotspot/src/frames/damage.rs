//! Wrong pictures of a JVM, for the test that the walker notices them.

use super::offsets::FrameLayout;

impl FrameLayout {
    /// Each with what is wrong in it.
    pub fn damaged_copies(&self) -> [(&'static str, Self); 7] {
        let with = |damage: fn(&mut Self)| {
            let mut copy = self.clone();
            damage(&mut copy);
            copy
        };
        [
            ("encoding of numbers", with(|it| it.skips_zero = !it.skips_zero)),
            ("first stack slot", with(|it| it.oop_maps.first_stack_slot += 2)),
            ("frame size", with(|it| it.blob.frame_size = it.blob.size)),
            ("table of methods", with(|it| it.compiled.metadata = it.blob.code)),
            ("start of the scopes", with(|it| it.compiled.scopes = it.blob.code)),
            ("record of a call", with(|it| it.threads.call_record += 8)),
            ("frame pointer", with(|it| it.threads.anchor_fp = it.threads.anchor_sp)),
        ]
    }
}
