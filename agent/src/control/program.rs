//! The name of the program that the JVM runs.

use heapsets_bindings::Env;

/// The main class, jar or module. It never has the program's arguments, which may contain passwords.
pub fn name(env: &Env) -> Option<String> {
    let class_path = env.property(c"java.class.path").unwrap_or_default();
    main_of(&env.property(c"sun.java.command")?, &class_path).map(str::to_owned)
}

/// The launcher joins what it runs and the arguments with spaces. Only a jar's path can have a space of its own, and
/// with `-jar` that path is the whole class path.
fn main_of<'a>(command: &'a str, class_path: &'a str) -> Option<&'a str> {
    let is_jar =
        command.strip_prefix(class_path).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '));
    let main = if is_jar { class_path } else { command.split(' ').next()? };
    Some(main).filter(|main| !main.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arguments_are_left_out() {
        for (command, class_path, main) in [
            ("shop.Main --password secret", "lib/a.jar", Some("shop.Main")),
            ("shop.Main secret.jar", "shop", Some("shop.Main")),
            ("/my apps/shop 2.jar secret", "/my apps/shop 2.jar", Some("/my apps/shop 2.jar")),
            ("my shop.war", "my shop.war", Some("my shop.war")),
            ("shop/shop.Main secret", "", Some("shop/shop.Main")),
            ("", "", None),
        ] {
            assert_eq!(main_of(command, class_path), main);
        }
    }
}
