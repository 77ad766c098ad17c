//! Names the library for macOS, which would otherwise be named after the folder that it was built in.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libheapsets.dylib");
    }
}
