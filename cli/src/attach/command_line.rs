//! The `java` launcher's command line.

use std::env::consts::EXE_SUFFIX;
use std::path::Path;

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

/// The part of a command line that is for the launcher and the JVM. The program's own arguments come after it.
pub struct CommandLine<'a> {
    pub flags: &'a [String],
    /// The main class, jar, module or source file.
    main: Option<&'a str>,
}

impl<'a> CommandLine<'a> {
    /// The `arguments` start with the program. Returns `None` if that is another launcher than `java`.
    pub fn of_java(arguments: &'a [String]) -> Option<Self> {
        let is_java =
            |program: &str| Path::new(program.strip_suffix(EXE_SUFFIX).unwrap_or(program)).ends_with("java");
        let (_, arguments) = arguments.split_first().filter(|(program, _)| is_java(program))?;
        let mut remaining = arguments.iter().map(String::as_str).enumerate();
        while let Some((index, argument)) = remaining.next() {
            let main = argument.strip_prefix("--module=");
            let main = main.or(Some(argument).filter(|_| !argument.starts_with(['-', '@'])));
            if WITH_VALUE.contains(&argument) {
                remaining.next();
            } else if main.is_some() {
                return Some(Self { flags: &arguments[..index], main });
            }
        }
        Some(Self { flags: arguments, main: None })
    }
}

/// Returns the main class, jar, module or source file. For a launcher other than `java`, it returns the program.
/// The other arguments are never shown, because they may contain passwords.
pub fn main_of(arguments: &[String]) -> &str {
    let main = CommandLine::of_java(arguments).and_then(|command_line| command_line.main);
    main.or(arguments.first().map(String::as_str)).unwrap_or_default()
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
