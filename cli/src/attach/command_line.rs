//! The `java` launcher's command line.

/// The options whose value is the next argument.
const WITH_VALUE: &[&str] = &[
    "-cp",
    "-classpath",
    "--class-path",
    "-p",
    "--module-path",
    "--upgrade-module-path",
    "--add-modules",
    "--add-exports",
    "--add-opens",
    "--add-reads",
    "--enable-native-access",
    "--limit-modules",
    "--patch-module",
    "--source",
];

/// Returns the main class, jar, module or source file. For a launcher other than `java`, it returns the program.
/// The other arguments are never shown, because they may contain passwords.
pub fn main_of(arguments: &[String]) -> &str {
    let mut arguments = arguments.iter().map(String::as_str);
    let program = arguments.next().unwrap_or_default();
    if program.rsplit('/').next() == Some("java") {
        while let Some(argument) = arguments.next() {
            if WITH_VALUE.contains(&argument) {
                arguments.next();
            } else if let Some(module) = argument.strip_prefix("--module=") {
                return module;
            } else if !argument.starts_with(['-', '@']) {
                return argument;
            }
        }
    }
    program
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_what_is_run_among_the_options() {
        for (line, main) in [
            ("/usr/bin/java -Xmx1g -cp a:b --add-opens c/d=e shop.Main secret", "shop.Main"),
            ("java @options -jar app.jar secret", "app.jar"),
            ("java -p mods -m shop/shop.Main", "shop/shop.Main"),
            ("java --module=shop secret", "shop"),
            ("/opt/bin/jshell secret", "/opt/bin/jshell"),
            ("java @all", "java"),
        ] {
            assert_eq!(main_of(&line.split(' ').map(str::to_owned).collect::<Vec<_>>()), main);
        }
    }
}
