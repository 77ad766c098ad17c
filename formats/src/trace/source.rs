//! Turns the source of a class into a file path.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

/// Returns the local jar or folder that a source names. The source may be a path or a URL.
pub fn local_path(source: &str) -> Option<PathBuf> {
    if Path::new(source).has_root() {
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
    decoded_path(path)
}

/// The file that the path of a URL names. On Windows, `/C:/my%20app.jar` is `C:/my app.jar`.
pub fn decoded_path(url_path: &str) -> Option<PathBuf> {
    let path = percent_decode_str(url_path).decode_utf8().ok()?;
    let with_drive = path.strip_prefix('/').filter(|rest| cfg!(windows) && Path::new(rest).is_absolute());
    Some(with_drive.unwrap_or(&path).into())
}
