//! Rebuilds the `source` of HotSpot's own log, which JVMTI does not pass on.

use heapsets_bindings::{BootField, Class, Env, Jni, Object};
use heapsets_formats::trace::Loader;
use heapsets_hotspot::exports;

use super::originals::Originals;
use super::source::{DEFINED, HIDDEN_CLASSES, LOOKUP, OLD_LOOKUP, Source};

static MODULE: BootField = BootField::new("java.lang.Class", "module");
static MODULE_NAME: BootField = BootField::new("java.lang.Module", "name");
static CODE_SOURCE: BootField = BootField::new("java.security.ProtectionDomain", "codesource");
static LOCATION: BootField = BootField::new("java.security.CodeSource", "location");
/// The parts of a URL's text, each with what precedes it.
static URL_PARTS: [(&str, BootField); 5] = [
    ("", BootField::new("java.net.URL", "protocol")),
    ("//", BootField::new("java.net.URL", "authority")),
    ("", BootField::new("java.net.URL", "path")),
    ("?", BootField::new("java.net.URL", "query")),
    ("#", BootField::new("java.net.URL", "ref")),
];

/// A class, and what is already known of it.
pub struct Subject<'a> {
    pub class: Class<'a>,
    pub name: &'a str,
    pub loader: Option<&'a Loader>,
    /// Whether the current thread has just defined it.
    pub is_new: bool,
}

/// Gives an object's text, and calls the function only if that is not remembered.
pub type Label<'a> = &'a dyn Fn(Object<'_>, &dyn Fn() -> Option<String>) -> Option<String>;

pub fn source(
    env: &Env,
    jni: &Jni<'_>,
    originals: &Originals,
    subject: &Subject<'_>,
    label: Label<'_>,
) -> Source {
    let version = originals.version;
    let &Subject { class, name, loader, is_new } = subject;
    let word = |word: &str| Source::Text(word.to_owned());
    if let Some((name, _suffix)) = name.split_once('/') {
        return Source::Text(host(env, jni, version, class, name));
    }
    let boot = || {
        let name = |module| label(module, &|| MODULE_NAME.read_text(env, jni, module));
        Source::Boot(MODULE.read(env, jni, *class).and_then(name))
    };
    let domain = loader.and_then(|_| exports::protection_domain(env, jni, class));
    let url = domain.and_then(|domain| label(domain, &|| location(env, jni, domain)));
    // Looking at the stack is expensive. In the JDK's own modules, the writer can tell from the files instead.
    let is_jdk = version >= HIDDEN_CLASSES
        && originals.has_jdk()
        && url.as_ref().map_or(loader.is_none(), |url| url.starts_with("jrt:/"));
    // The boot loader has no Java frames, so under a lookup's it may also be loading a supertype from a file.
    if is_new
        && !is_jdk
        && is_in_lookup(env, jni, version)
        && (loader.is_some() || !originals.has(&boot(), name))
    {
        return word(if version >= HIDDEN_CLASSES { LOOKUP } else { OLD_LOOKUP });
    }
    if let Some(url) = url {
        return Source::Text(url);
    }
    let is_proxy = name.contains("$Proxy")
        && jni
            .superclass(class)
            .is_some_and(|it| env.class_name(it).is_ok_and(|it| it == "java.lang.reflect.Proxy"));
    match loader {
        _ if is_proxy && version >= HIDDEN_CLASSES => word("__dynamic_proxy__"),
        Some(loader) if is_proxy && version == 8 => word(&loader.type_name),
        Some(loader) if version > 8 && loader.type_name == "jdk.internal.reflect.DelegatingClassLoader" => {
            word(if version >= HIDDEN_CLASSES { "__ClassDefiner__" } else { DEFINED })
        }
        None if !is_proxy => boot(),
        _ => word(DEFINED),
    }
}

/// Whether the current thread is defining a class for `MethodHandles.Lookup`.
fn is_in_lookup(env: &Env, jni: &Jni<'_>, version: u32) -> bool {
    let is_lookup =
        |class| env.class_name(class).is_ok_and(|it| it == "java.lang.invoke.MethodHandles$Lookup");
    match version {
        ..=8 => false,
        HIDDEN_CLASSES.. => env
            .current_method(0)
            .and_then(|method| env.method_name(method))
            .is_some_and(|name| name == "defineClass0"),
        // It calls `JavaLangAccess`, which calls the native method that all loaders use.
        _ => (env.current_method(2).and_then(|method| env.describe_method(jni, method)))
            .is_some_and(|(class, method)| method == "defineClass" && is_lookup(class)),
    }
}

/// The source of a hidden class. The JDK puts `$$` in the name of those that it makes for another class, and
/// gives them no nest host that would have to be loaded.
fn host(env: &Env, jni: &Jni<'_>, version: u32, class: Class<'_>, name: &str) -> String {
    if version < HIDDEN_CLASSES {
        let is_form = name.starts_with("java.lang.invoke.LambdaForm$");
        return name.rsplit_once(if is_form { "$" } else { "$$" }).map_or(name, |(host, _)| host).to_owned();
    }
    let host = name.contains("$$").then(|| exports::nest_host(jni, class)).flatten();
    let host = host.filter(|&host| !jni.is_same(*host, *class)).and_then(|host| env.class_name(host).ok());
    host.unwrap_or_else(|| LOOKUP.to_owned())
}

pub fn code_source(env: &Env, jni: &Jni<'_>, class: Class<'_>) -> Option<String> {
    location(env, jni, exports::protection_domain(env, jni, class)?)
}

fn location(env: &Env, jni: &Jni<'_>, domain: Object<'_>) -> Option<String> {
    let code_source = CODE_SOURCE.read(env, jni, domain)?;
    url_text(env, jni, LOCATION.read(env, jni, code_source)?)
}

/// What `URL.toString()` gives, unless the URL's handler has a form of its own.
fn url_text(env: &Env, jni: &Jni<'_>, url: Object<'_>) -> Option<String> {
    let mut parts = URL_PARTS.iter().map(|(prefix, field)| (*prefix, field.read_text(env, jni, url)));
    let mut text = parts.next()?.1? + ":";
    for (prefix, part) in parts {
        if let Some(part) = part.filter(|part| prefix != "//" || !part.is_empty()) {
            text.extend([prefix, &part]);
        }
    }
    Some(text)
}
