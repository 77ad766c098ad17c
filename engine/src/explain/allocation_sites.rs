//! Which frames of an allocation's stack lead a reader to the fix.
//!
//! ```text
//! java.util.Arrays.copyOf(Arrays.java:3541)
//! com.google.common.collect.Lists.newArrayList(Lists.java:110)
//! shop.Cart.add(Cart.java:12)                                       the site
//! shop.Shop.buy(Shop.java:41)                                       its caller
//! org.springframework.web.method.HandlerMethod.invoke(…)
//! ```

use crate::heap::jdk::FrameKind;

/// Nothing in a class says whether it is the program's or a library's. These are libraries that many programs use.
const LIBRARIES: [&str; 27] = [
    "ch.qos.",
    "com.fasterxml.",
    "com.github.benmanes.",
    "com.google.",
    "com.intellij.",
    "com.zaxxer.",
    "dev.heapsets.",
    "io.grpc.",
    "io.micrometer.",
    "io.netty.",
    "io.reactivex.",
    "io.undertow.",
    "io.vertx.",
    "jakarta.",
    "net.bytebuddy.",
    "okhttp3.",
    "org.apache.",
    "org.eclipse.",
    "org.gradle.",
    "org.hibernate.",
    "org.junit.",
    "org.mockito.",
    "org.slf4j.",
    "org.springframework.",
    "org.testng.",
    "reactor.",
    "tools.jackson.",
];

/// With so many frames of libraries inside it, the program's frame may only pass a request on, as a servlet filter does.
const MANY_LIBRARY_FRAMES: usize = 10;

/// Positions in a stack whose innermost frame comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct KeyFrames {
    /// The program's first frame. Without one it is a library's, or else the JDK's.
    pub site: usize,
    /// The program's next frame in another package tree. If the site is in a library that is not known as one, this
    /// is where the program calls that.
    pub outer_caller: Option<usize>,
    /// The next frame of the same kind as the site, in another method.
    pub caller: Option<usize>,
    /// A library's first frame, if that is far from the program's.
    pub deep_in_library: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Owner {
    Program,
    Library,
    Platform,
}

impl KeyFrames {
    /// Gives `None` for an empty stack.
    pub fn of(frames: &[impl AsRef<str>]) -> Option<Self> {
        let method = |index: usize| frames[index].as_ref().split('(').next().unwrap_or_default();
        let site = (0..frames.len()).min_by_key(|&index| owner(method(index)))?;
        let kind = owner(method(site));
        let mut callers =
            (site..frames.len()).filter(|&it| method(it) != method(site) && owner(method(it)) == kind);
        let is_outside =
            |&it: &usize| kind == Owner::Program && package_tree(method(it)) != package_tree(method(site));
        let mut libraries = (0..site).filter(|&it| owner(method(it)) == Owner::Library);
        Some(Self {
            site,
            outer_caller: callers.clone().find(is_outside),
            caller: callers.next(),
            deep_in_library: libraries.next().filter(|_| libraries.count() + 1 >= MANY_LIBRARY_FRAMES),
        })
    }
}

fn owner(method: &str) -> Owner {
    // A proxy that a library has generated has the name of the program's class in its own.
    let is_proxy =
        ["$$", "$MockitoMock$", "$HibernateProxy"].iter().any(|mark| class_of(method).contains(mark));
    match FrameKind::of(method) {
        FrameKind::Program if is_proxy || LIBRARIES.iter().any(|it| method.starts_with(it)) => Owner::Library,
        FrameKind::Program => Owner::Program,
        FrameKind::Platform | FrameKind::Plumbing => Owner::Platform,
    }
}

fn class_of(method: &str) -> &str {
    method.rsplit_once('.').map_or("", |(class, _)| class)
}

/// The start of the package that a whole project shares, such as `com.example` or `shop`.
fn package_tree(method: &str) -> &str {
    let package = class_of(class_of(method));
    let is_domain = package.find('.').is_some_and(|length| length <= 3);
    &package[..package.match_indices('.').nth(is_domain.into()).map_or(package.len(), |(end, _)| end)]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn positions(methods: &str) -> (usize, Option<usize>, Option<usize>) {
        let frames = Vec::from_iter(methods.split(' ').map(|method| format!("{method}(A.java:1)")));
        let KeyFrames { site, outer_caller, caller, .. } = KeyFrames::of(&frames).unwrap();
        (site, outer_caller, caller)
    }

    #[test]
    fn the_site_is_the_programs_first_frame() {
        let example =
            "java.util.Arrays.copyOf com.google.a.Lists.of shop.Cart.add shop.web.Shop.buy org.junit.A.run";
        assert_eq!(positions(example), (2, None, Some(3)));
        assert_eq!(
            positions("shop.Cart$$SpringCGLIB$$0.add Main.loop Main.loop Main.main"),
            (1, None, Some(3))
        );
    }

    #[test]
    fn a_library_that_is_not_known_does_not_hide_the_program() {
        assert_eq!(
            positions("org.rare.Json.node org.rare.io.Parser.read com.example.Api.parse"),
            (0, Some(2), Some(1))
        );
    }

    #[test]
    fn a_filter_does_not_hide_the_library_behind_it() {
        let inside = |depth| {
            let frames = [vec!["java.util.A.a"], vec!["org.apache.B.b"; depth], vec!["shop.Filter.doFilter"]];
            KeyFrames::of(&frames.concat()).unwrap().deep_in_library
        };
        assert_eq!([inside(9), inside(10)], [None, Some(1)]);
    }

    #[test]
    fn without_the_program_the_best_frame_is_taken() {
        assert_eq!(positions("java.util.HashMap.put io.netty.A.a org.apache.B.b"), (1, None, Some(2)));
        assert_eq!(positions("java.util.HashMap.put java.lang.Thread.run"), (0, None, Some(1)));
        assert_eq!(KeyFrames::of(&[""; 0]), None);
    }
}
