//! Links the agent so that it is never unloaded.
//!
//! A JVM unloads a library whose `Agent_OnAttach` failed, which would leave its callbacks dangling.

fn main() {
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
}
