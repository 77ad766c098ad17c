//! Turns the source of a class into a file path.

use std::path::PathBuf;

use percent_encoding::percent_decode_str;

/// Returns the local jar or folder that a source names. The source may be a path or a URL.
pub fn local_path(source: &str) -> Option<PathBuf> {
    if source.starts_with('/') {
        return Some(source.into());
    }
    let whole_jar = source.strip_prefix("jar:").and_then(|url| url.strip_suffix("!/"));
    let path = whole_jar.unwrap_or(source).strip_prefix("file:").filter(|path| !path.contains("!/"))?;
    let path = match path.strip_prefix("//") {
        Some(rest) => {
            Some(rest.strip_prefix("localhost").unwrap_or(rest)).filter(|path| path.starts_with('/'))?
        }
        None => path,
    };
    Some(percent_decode_str(path).decode_utf8().ok()?.into_owned().into())
}
