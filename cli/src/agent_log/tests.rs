//! The files in cli/tests/older-agent were written by the library of release 9b24b03.

use super::*;

const OLDER_REPORT: &[u8] = include_bytes!("../../tests/older-agent/dump.json");
const OLDER_DUMP_LOG: &str = include_str!("../../tests/older-agent/dump.log");
const OLDER_REFUSAL_LOG: &str = include_str!("../../tests/older-agent/refusal.log");

#[test]
fn summaries_are_left_out_by_their_kind_and_only_if_there_is_a_report() {
    let log = AgentLog::new(
        br#"{"kind":"summary","text":"any words"}
{"kind":"message","text":"two\nlines"}
{"kind":"of-a-later-release","text":"new","more":1}
{"kind":"mess"#,
    );
    assert!(!log.is_from_older_agent());
    assert_eq!(log.messages(&[&Report::default()]), ["two\nlines", "new", r#"{"kind":"mess"#]);
    assert_eq!(log.messages(&[])[..2], ["any words", "two\nlines"]);
}

#[test]
fn an_empty_log_has_no_messages() {
    let log = AgentLog::new(b"");
    assert!(!log.is_from_older_agent() && log.messages(&[]).is_empty());
}

#[test]
fn an_older_agents_summary_is_recognised_by_its_report() {
    let log = AgentLog::new(OLDER_DUMP_LOG.as_bytes());
    assert!(log.is_from_older_agent());
    assert_eq!(log.messages(&[]).len(), 3);
    assert_eq!(
        log.messages(&[&Report::parse(OLDER_REPORT).unwrap()]),
        ["the options are in force; add the command `dump` for a report now"]
    );
}

#[test]
fn an_older_agents_message_can_have_several_lines() {
    let messages = AgentLog::new(OLDER_REFUSAL_LOG.as_bytes()).messages(&[]);
    let [unknown_option, mistake] = &messages[..] else { panic!("{messages:#?}") };
    assert!(unknown_option.starts_with("unknown option `strict`") && !unknown_option.contains('\n'));
    assert!(mistake.starts_with("the set file bad.xml has mistakes:\n") && mistake.ends_with("`objects`?"));
}
