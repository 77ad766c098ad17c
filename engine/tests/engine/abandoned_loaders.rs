//! `<abandoned-loaders/>`.

use crate::explanations::sketch;
use crate::model::summarize;

/// The other classes of a sketch are the boot loader's.
const LOADERS: &str = "jni app:App<java.lang.ClassLoader defines @shop.Host \n app defines @shop.Hook \n \
    loader:Plugins<java.lang.ClassLoader defines @plugin.A \n plugin:plugin.A";

#[test]
fn a_loader_is_abandoned_if_no_class_or_stack_of_the_program_leads_to_it() {
    for (holders, is_abandoned) in [
        ("@shop.Host PLUGINS list:$ArrayList [] plugin", false),
        ("local(plugin.A.run) plugin", false),
        ("@Runtime hooks hook:shop.Hook plugin plugin", false),
        ("@DriverManager drivers list:$ArrayList [] plugin", true),
        ("@LogManager root log:Logger handler plugin \n @shop.Host LOG log", true),
        ("@DriverManager driver plugin \n @shop.Host loader loader", false),
        ("thread idle:java.lang.Thread contextClassLoader loader", true),
        ("thread busy:java.lang.Thread target task:FutureTask callable plugin", false),
        (
            "thread t:java.lang.Thread threadLocals map:java.lang.ThreadLocal$ThreadLocalMap v h:shop.Hook p plugin",
            true,
        ),
    ] {
        let summary = summarize(&sketch(&format!("{LOADERS} \n {holders}")), "<abandoned-loaders/>");
        assert_eq!(summary.total.objects, u64::from(is_abandoned), "{holders}");
    }
}
