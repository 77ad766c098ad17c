use std::time::Duration;

use super::parser::{OPTIONS, split};
use super::*;

fn parsed(text: &str) -> Options {
    let (options, problems) = Options::parse(text);
    assert_eq!(problems, [""; 0]);
    options
}

#[test]
fn both_separators_and_the_comma_escape() {
    assert_eq!(parsed(r"sets=a b\,c=d.xml,sets:e:f\g\\,").sets, ["a b,c=d.xml", r"e:f\g\"]);
}

#[test]
fn a_windows_path_is_read_as_typed_and_with_doubled_backslashes() {
    assert_eq!(
        parsed(r"sets=C:\My Sets\new.xml,sets:D:\\a\\b.xml").sets,
        [r"C:\My Sets\new.xml", r"D:\a\b.xml"]
    );
    for (text, on_windows, elsewhere) in [
        (r"sets=\\nas\sets\a.xml", r"sets=\\nas\sets\a.xml", r"sets=\nas\sets\a.xml"),
        (r"out:\\?\C:\a.txt", r"out:\\?\C:\a.txt", r"out:\?\C:\a.txt"),
        (r"sets=\\\\nas\\sets\\a.xml", r"sets=\\nas\sets\a.xml", r"sets=\\nas\sets\a.xml"),
        (r"log=\\logs\\a\,b", r"log=\logs\a,b", r"log=\logs\a,b"),
        (r"sets=C:\\sets\a.xml", r"sets=C:\sets\a.xml", r"sets=C:\sets\a.xml"),
    ] {
        assert_eq!([split(text, true), split(text, false)], [[on_windows], [elsewhere]]);
    }
}

#[test]
fn values_have_their_types() {
    let options =
        parsed("on=oom+exit,every=5M,max-pause=1.5s,max-memory=2G,paths=0,out=a.JSON,generation=x y,dump");
    assert_eq!(options.triggers, Some(Triggers { exit: true, signal: false, oom: true, heap: None }));
    assert_eq!(
        (options.every, options.max_pause),
        (Some(Period::Every(Duration::from_secs(300))), Some(Duration::from_millis(1500)))
    );
    assert_eq!(
        (options.max_memory, options.paths, options.outputs[0].format),
        (Some(2 << 30), Some(0), Format::Json)
    );
    assert_eq!(options.commands, [Command::Generation("x y".to_owned()), Command::Dump]);
}

#[test]
fn the_example_of_every_option_is_valid() {
    for (name, example) in OPTIONS {
        let text = example.map_or(name.to_string(), |example| format!("{name}={example}"));
        assert_ne!(parsed(&text), Options::default(), "{text}");
    }
}

#[test]
fn every_mistake_is_reported_with_its_fix() {
    let cases = [
        ("set=a.xml", "did you mean `sets`?"),
        ("b.xml", r"\,"),
        ("sets", "LIB sets:leaks.xml"),
        ("sets=", "is empty"),
        ("fail=false", "takes no value"),
        ("on=exti", "`exit`"),
        ("every=5", "with its unit"),
        ("every=0s", "above zero"),
        ("keep=0", "1 or more"),
        ("out=a.log", ".txt, .json or .html"),
        ("out=%x.txt", "%p"),
        ("paths=1,paths=2", "twice"),
        ("classload-level=info", "trace, debug"),
        ("decorate=uptime+tdi", "`tid`"),
    ];
    let (_, problems) = Options::parse(&cases.map(|(text, _)| text).join(","));
    assert_eq!(problems.len(), cases.len());
    for (problem, (_, words)) in problems.iter().zip(cases) {
        assert!(problem.contains(words), "{problem}");
    }
}

#[test]
fn the_heap_trigger_has_a_percentage_after_either_separator() {
    for text in ["on=exit+heap:85%", "on:exit+heap:85%", "on:HEAP:85+exit"] {
        let expected = Triggers { exit: true, signal: false, oom: false, heap: Some(85) };
        assert_eq!(Options::parse(text).0.triggers, Some(expected), "{text}");
    }
    for (value, advice) in [
        ("heap", "as in heap:85%"),
        ("heap:0%", "from 1% to 99%"),
        ("heap:100%", "from 1% to 99%"),
        ("heap:2G", "from 1% to 99%"),
        ("heap:50%+heap:90%", "twice"),
        ("exit:oom", "join triggers with +"),
    ] {
        let (_, problems) = Options::parse(&format!("on={value}"));
        assert!(problems[0].contains(advice), "{problems:?}");
    }
}
