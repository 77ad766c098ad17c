//! The names of classes.

/// In the name of a generated class, each of these is followed by a serial number, a hash or an address.
const GENERATED_MARKERS: [&str; 8] = [
    "/",
    "$$",
    "$ByteBuddy$",
    "$HibernateProxy$",
    "$MockitoMock$",
    "GeneratedConstructorAccessor",
    "GeneratedMethodAccessor",
    "GeneratedSerializationConstructorAccessor",
];

/// Whether a name is that of a hidden or anonymous class, or of an array of one.
pub fn is_hidden(name: &str) -> bool {
    name.contains('/')
}

/// Turns a type signature such as `[La/B$C;` into `a.B$C[]`. A hidden class keeps a slash before its suffix.
pub fn binary_name(signature: &str) -> String {
    let element = signature.trim_start_matches('[');
    let name = match element {
        "Z" => "boolean",
        "B" => "byte",
        "C" => "char",
        "S" => "short",
        "I" => "int",
        "J" => "long",
        "F" => "float",
        "D" => "double",
        "V" => "void",
        _ => element.strip_prefix('L').and_then(|name| name.strip_suffix(';')).unwrap_or(element),
    };
    // The suffix follows a dot from JDK 15 on. Before, it follows a slash and starts with a digit.
    let anonymous = || name.rsplit_once('/').filter(|(_, suffix)| suffix.parse::<i64>().is_ok());
    let name = match name.split_once('.').or_else(anonymous) {
        Some((name, suffix)) => format!("{}/{suffix}", name.replace('/', ".")),
        None => name.replace('/', "."),
    };
    name + &"[]".repeat(signature.len() - element.len())
}

/// Drops the part of a generated class's name that differs from run to run. Other names stay whole.
pub fn stable_name(name: &str) -> &str {
    // A proxy's package is numbered as well.
    if name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("$Proxy") {
        return "$Proxy";
    }
    // Every marker has one of these characters, and most names have none.
    if !name.contains(['$', '/', 'G']) {
        return name;
    }
    let ends = GENERATED_MARKERS.iter().filter_map(|marker| Some(name.find(marker)? + marker.len()));
    ends.min().map_or(name, |end| &name[..end])
}

#[cfg(test)]
mod tests {
    use super::{binary_name, stable_name};

    #[test]
    fn generated_names_lose_their_numbers_and_others_keep_them() {
        for [one, other] in [
            ["a.B$$Lambda$14/0x0000000800c03000", "a.B$$Lambda/0x00007f0001"],
            ["jdk.proxy2.$Proxy12", "com.sun.proxy.$Proxy3"],
            ["a.B$$EnhancerBySpringCGLIB$$1f0c", "a.B$$EnhancerBySpringCGLIB$$9e"],
            ["a.B$MockitoMock$Xk3", "a.B$MockitoMock$77a"],
        ] {
            assert_eq!(stable_name(one), stable_name(other));
        }
        assert_ne!(stable_name("a.B$1"), stable_name("a.B$2"));
        assert_ne!(stable_name("a.B$$Lambda/0x1"), stable_name("a.C$$Lambda/0x1"));
    }

    #[test]
    fn signatures_become_binary_names() {
        for (signature, name) in [
            ("[[I", "int[][]"),
            ("LI;", "I"),
            ("[La/B$C;", "a.B$C[]"),
            ("La/B$$Lambda.0x0f;", "a.B$$Lambda/0x0f"),
            ("La/B$$Lambda$1/392292416;", "a.B$$Lambda$1/392292416"),
        ] {
            assert_eq!(binary_name(signature), name);
        }
    }
}
