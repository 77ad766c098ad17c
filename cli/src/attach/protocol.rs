//! The messages of HotSpot's attach protocol, version 1, which every JDK from 8 on supports.

/// The JVM closes the connection if an argument is longer.
const MAX_ARGUMENT: usize = 1024;

/// A clause to put after "JVM 1234".
pub const NO_ANSWER: &str = "ended, or hung up, before it answered";

/// An operation that changes nothing in the JVM. It asks for the value of a flag.
pub const HARMLESS_OPERATION: Operation<'static> = ["printflag", "MaxHeapSize", "", ""];

/// A name and three arguments.
pub type Operation<'a> = [&'a str; 4];

/// What has come of a request so far.
pub enum Answer {
    NotYet,
    /// What the agent's `Agent_OnAttach` returned.
    Code(i32),
    /// The JVM does not run. The text says so to the user.
    Stalled(String),
}

/// The operation that loads an agent.
pub fn load_operation<'a>(library: &'a str, options: &'a str) -> Result<Operation<'a>, String> {
    if library.len().max(options.len()) > MAX_ARGUMENT {
        return Err(format!("the path {library} is too long for a JVM; name a shorter --tmpdir"));
    }
    Ok(["load", library, "true", options])
}

/// The answer of JVM `pid` to that operation, from its whole reply.
pub fn answer_to_load(pid: u32, reply: &str) -> Result<Answer, String> {
    return_code(reply).map(Answer::Code).map_err(|reason| format!("JVM {pid} {reason}"))
}

/// Returns what the agent's `Agent_OnAttach` returned. The error is a clause to put after "JVM 1234".
///
/// The first line of a reply is the status of the operation. The second is the agent's code, which has a label
/// before it on every JDK after 8. The protocol has no codes for failures, so the advice depends on the JVM's text.
fn return_code(reply: &str) -> Result<i32, String> {
    let (status, rest) = reply.split_once('\n').ok_or(NO_ANSWER)?;
    let code = rest.trim().trim_start_matches("return code: ").parse().ok().filter(|_| status == "0");
    code.ok_or_else(|| {
        let advice = if rest.contains("EnableDynamicAgentLoading") {
            "start it with -XX:+EnableDynamicAgentLoading, or with `heapsets run`"
        } else {
            "it needs the processor that this heapsets was built for, and a --tmpdir that it may load code from"
        };
        let cause = rest.split_whitespace().collect::<Vec<_>>().join(" ");
        let cause = if cause.is_empty() { format!("status {status}") } else { cause };
        format!("did not load the agent ({}); {advice}", cause.trim_end_matches('.'))
    })
}
