//! What the `java` launcher leaves in the system properties.

/// The main class, jar or module, from `sun.java.command` and `java.class.path`. It never has the program's arguments,
/// which may contain passwords.
///
/// The launcher joins what it runs and the arguments with spaces. Only a jar's path can have a space of its own, and
/// with `-jar` that path is the whole class path.
pub fn main_of<'a>(command: &'a str, class_path: &'a str) -> Option<&'a str> {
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
