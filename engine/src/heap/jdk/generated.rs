//! The names of generated classes, which differ by a counter, a hash, a time or an address.
//!
//! Path signatures are checksums of [`stable_name`], so a rule that also matches an ordinary name would change them.

use std::borrow::Cow;

/// Each of these is followed by nothing but a serial number, a hash or an address.
const MARKERS: [&str; 9] = [
    "/",
    "$$",
    "$ByteBuddy$",
    "$HibernateProxy$",
    "$MockitoMock$",
    "$auxiliary$",
    "GeneratedConstructorAccessor",
    "GeneratedMethodAccessor",
    "GeneratedSerializationConstructorAccessor",
];
/// A small number cannot be told from that of `Tuple2`. So it counts as a serial number only after one of these.
/// Those with a `^` must start the name.
const COUNTED: [&str; 20] = [
    "^Script",                  // Groovy
    "^script",                  // Groovy
    "^Script_",                 // Groovy, Aviator
    "^SimpleTemplateScript",    // Groovy
    "GStringTemplateScript",    // Groovy
    "StreamingTemplateScript",  // Groovy
    "^Line_",                   // Kotlin
    "^$line",                   // Scala
    "^__wrapper$",              // Scala
    "$eval",                    // Clojure
    "^org.python.pycode._pyx",  // Jython
    "^spel.Ex",                 // Spring
    ".CompiledExpression",      // Spring
    "ASMAccessorImpl_",         // MVEL
    "ASMSerializer_",           // Fastjson
    "ASMDeserializer_",         // Fastjson
    ".common.bytecode.Wrapper", // Dubbo
    ".common.bytecode.Proxy",   // Dubbo
    "^jdk.proxy",
    "$Proxy",
];
/// Every number after one of these is a serial number, or a position in the script.
const SCRIPT_STEMS: [&str; 3] =
    [".nashorn.internal.scripts.Script$", "org.mozilla.javascript.gen.", "ScriptingHost"];
/// A date, or the number of a standard, has fewer digits.
const MIN_DIGITS: usize = 9;
/// The least length of a hash that stands alone between separators, and of one that is joined to a word.
const MIN_SEPARATE_HEX: usize = 8;
const MIN_JOINED_HEX: usize = 16;

/// A name without what differs from run to run, and among the classes of one generator. Other names stay whole.
///
/// It is a key to compare by. Show [`class_pattern`] to a reader.
pub fn stable_name(name: &str) -> Cow<'_, str> {
    without_numbers(before_suffix(name))
}

/// The same with a `*` for all that is left out, as in `Script_*$_run_closure1` and `a.B$$Lambda*`.
pub fn class_pattern(name: &str) -> Cow<'_, str> {
    let start = before_suffix(name);
    if start == name {
        return without_numbers(name);
    }
    let lambda =
        if name.strip_prefix(start).is_some_and(|it| it.starts_with("Lambda")) { "Lambda" } else { "" };
    let package = if name.starts_with(start) { "" } else { "*." };
    Cow::Owned(format!("{package}{}{lambda}*", without_numbers(start)))
}

/// The length of the UUID with which a text starts, if it does. In a class name, `_` stands for its `-`.
pub fn uuid_length(text: &str) -> Option<usize> {
    let fits = |(index, byte): (usize, &u8)| match index {
        8 | 13 | 18 | 23 => matches!(byte, b'-' | b'_'),
        _ => byte.is_ascii_hexdigit(),
    };
    text.as_bytes().get(..36).filter(|uuid| uuid.iter().enumerate().all(fits)).map(<[u8]>::len)
}

fn before_suffix(name: &str) -> &str {
    // A proxy's package is numbered as well.
    if name.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("$Proxy") {
        return "$Proxy";
    }
    // Every marker starts with one of these characters, and most names have none.
    let starts = name.bytes().enumerate().filter(|(_, byte)| b"$/G".contains(byte)).map(|(at, _)| at);
    let ends =
        starts.filter_map(|at| Some(at + MARKERS.iter().find(|&it| name[at..].starts_with(it))?.len()));
    ends.min().map_or(name, |end| &name[..end])
}

fn without_numbers(name: &str) -> Cow<'_, str> {
    if !name.contains(|it: char| it.is_ascii_digit()) {
        return Cow::Borrowed(name);
    }
    let (mut result, mut copied, mut at) = (String::new(), 0, 0);
    while at < name.len() {
        let Some(length) = name.is_char_boundary(at).then(|| number_at(name, at)).flatten() else {
            at += 1;
            continue;
        };
        result.extend([&name[copied..at], "*"]);
        at += length;
        // Generators join several numbers, such as a time and a counter.
        while name[at..].starts_with(['_', '-']) && digits(&name[at + 1..]) > 0 {
            at += 1 + digits(&name[at + 1..]);
        }
        copied = at;
    }
    if copied == 0 { Cow::Borrowed(name) } else { Cow::Owned(result + &name[copied..]) }
}

/// The length of the generated number that starts at an index, if one does.
fn number_at(name: &str, at: usize) -> Option<usize> {
    let (before, rest) = name.split_at(at);
    let hex = &rest[..rest.bytes().take_while(u8::is_ascii_hexdigit).count()];
    let digits = digits(rest);
    // The end of a number that stays is no number of its own.
    if before.ends_with(|it: char| it.is_ascii_digit()) && digits == hex.len() {
        return None;
    }
    if !hex.contains(|it: char| it.is_ascii_digit()) {
        return uuid_length(rest);
    }
    let is_separate = before.ends_with(['_', '$', '-'])
        && !rest[hex.len()..].starts_with(|it: char| it.is_ascii_alphanumeric());
    // The word before a hash can end in letters that are hex digits too, as `Rule` does.
    let starts_in_word = !before.ends_with(['_', '$', '-']) && digits == 0 && (33..40).contains(&hex.len());
    let is_hash = (hex.len() >= MIN_JOINED_HEX && !starts_in_word)
        || (is_separate && hex.len() >= MIN_SEPARATE_HEX && digits < hex.len())
        || before == "ScriptingHost";
    let is_serial = || {
        (digits >= MIN_DIGITS && !is_date_and_time(&rest[..digits]))
            || (digits > 0 && is_counted(before, &rest[digits..]))
    };
    uuid_length(rest).or(is_hash.then_some(hex.len())).or_else(|| is_serial().then_some(digits))
}

/// Database migrations have names such as `V20230101120000__Init`. Generators take the time in milliseconds.
fn is_date_and_time(digits: &str) -> bool {
    matches!(digits.len(), 12 | 14) && digits.starts_with("20") && ("01"..="12").contains(&&digits[4..6])
}

/// Whether the number between two parts of a name is that of a generator's counter.
fn is_counted(before: &str, after: &str) -> bool {
    let follows = |stem: &&str| stem.strip_prefix('^').map_or(before.ends_with(stem), |stem| before == stem);
    // Clojure numbers the functions within an evaluated form too.
    let is_in_form = before.ends_with("__") && before.split("$eval").skip(1).any(|rest| digits(rest) > 0);
    (COUNTED.iter().any(follows) && !after.starts_with(|it: char| it.is_ascii_alphabetic()))
        || SCRIPT_STEMS.iter().any(|stem| before.contains(stem))
        || is_in_form
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

#[cfg(test)]
mod tests {
    use super::{class_pattern, stable_name};

    #[test]
    fn the_classes_of_one_generator_have_one_name_and_one_pattern() {
        for [one, other, pattern] in [
            ["a.B$$Lambda$14/0x0000000800c03000", "a.B$$Lambda/0x00007f0001", "a.B$$Lambda*"],
            ["jdk.proxy2.$Proxy12", "com.sun.proxy.$Proxy3", "*.$Proxy*"],
            ["a.B$$EnhancerBySpringCGLIB$$1f0c", "a.B$$EnhancerBySpringCGLIB$$9e", "a.B$$*"],
            ["a.B$MockitoMock$Xk3", "a.B$MockitoMock$77a", "a.B$MockitoMock$*"],
            ["a.B_$$_jvst8a3_0", "a.B_$$_jvst1f_12", "a.B_$$*"],
            [
                "Script_d41d8cd98f00b204e9800998ecf8427e",
                "Script_0cc175b9c0f1b6a831c399e269772661",
                "Script_*",
            ],
            ["script17000000001231046531", "script170000000045699", "script*"],
            ["Script1$_run_closure2", "Script374$_run_closure2", "Script*$_run_closure2"],
            ["Script1$$Lambda/0x01", "Script2$$Lambda/0x02", "Script*$$Lambda*"],
            ["Script1.run", "Script2.run", "Script*.run"],
            ["a.Ruled41d8cd98f00b204e9800998ecf8427e", "a.Rule0cc175b9c0f1b6a831c399e269772661", "a.Rule*"],
            ["Q_3f2b8c1e_abcd_4e5f_beef_0123456789ab", "Q_aaaaaaaa_1111_4e5f_8eef_0123456789ab", "Q_*"],
            ["sales_1700000000000_123456", "sales_1700000000999_77", "sales_*"],
            ["Line_3", "Line_41", "Line_*"],
            ["ScriptingHost5e9f23b4_Line_0", "ScriptingHost1b3d_Line_12", "ScriptingHost*_Line_*"],
            ["user$eval12$fn__13", "user$eval140$fn__141", "user$eval*$fn__*"],
            [
                "jdk.nashorn.internal.scripts.Script$Recompilation$7$12A$cart",
                "jdk.nashorn.internal.scripts.Script$Recompilation$19$12A$cart",
                "jdk.nashorn.internal.scripts.Script$Recompilation$*$*A$cart",
            ],
        ] {
            assert_eq!(stable_name(one), stable_name(other));
            assert_eq!([class_pattern(one), class_pattern(other)], [pattern; 2]);
        }
        assert_ne!(stable_name("a.B$$Lambda/0x1"), stable_name("a.C$$Lambda/0x1"));
        assert_ne!(stable_name("Script1$_run_closure1"), stable_name("Script1$_run_closure2"));
    }

    #[test]
    fn ordinary_names_stay_whole() {
        for name in [
            "a.Outer$1",
            "scala.Tuple22",
            "org.apache.coyote.http11.Http11Processor",
            "sun.security.provider.SHA2$SHA256",
            "a.Log4j2",
            "sun.nio.cs.ext.IBM33722",
            "a.ecs.v20140526.Client",
            "db.V20230101__AddFacade",
            "db.V20230101120000__Init",
            "db.V202301011200__Init",
            "a.Change_20230101",
            "a.Script1",
            "Script3D",
            "a.Ed25519FieldElement",
            "org.apache.jsp.my_005fpage_jsp",
            "a.Größe2",
            "arg$1",
        ] {
            assert_eq!([stable_name(name), class_pattern(name)], [name; 2]);
        }
    }
}
