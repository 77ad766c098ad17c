//! The names of classes.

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

/// The binary name for one of HotSpot's own, such as `a/B$C`, `[La/B;` or `a/B$$Lambda+0x0f`.
///
/// Before JDK 15 the name of an anonymous class has no suffix. It gets the `address`, if there is one.
pub fn from_internal_name(name: &str, address: Option<u64>) -> String {
    let signature = if name.starts_with('[') { name.to_owned() } else { format!("L{name};") };
    match (signature.rsplit_once("+0x"), address) {
        (Some((name, suffix)), _) => binary_name(&format!("{name}.0x{suffix}")),
        (None, Some(address)) => binary_name(&signature.replace(';', &format!(".{address:#018x};"))),
        (None, None) => binary_name(&signature),
    }
}

#[cfg(test)]
mod tests {
    use super::binary_name;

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
