//! The name of the program that the JVM runs.

use heapsets_bindings::Env;
use heapsets_engine::heap::jdk::main_of;

/// The main class, jar or module.
pub fn name(env: &Env) -> Option<String> {
    let class_path = env.property(c"java.class.path").unwrap_or_default();
    main_of(&env.property(c"sun.java.command")?, &class_path).map(str::to_owned)
}
