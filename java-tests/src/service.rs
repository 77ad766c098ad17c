//! The Spring Boot service of `demo/service`, with its customers.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process};

use crate::build::{has_maven, repository, run};
use crate::jdk::{Jdk, QUICK_JVM, jdks_since};
use crate::jvm::Jvm;

/// The running service. It listens on loopback, on a port that the system chooses.
pub struct Service {
    /// The service's own JVM, which has no agent.
    pub jvm: Jvm,
    customers: Jvm,
}

struct Built {
    jar: PathBuf,
    customers: PathBuf,
}

impl Service {
    /// Starts it on the newest JDK, with more JVM flags, unless this machine lacks the tools.
    pub fn start(leaks: bool, flags: &str) -> Option<Self> {
        static BUILT: LazyLock<Option<Built>> = LazyLock::new(|| build(newest_jdk()?));
        let (built, jdk) = (BUILT.as_ref()?, newest_jdk()?);
        let launch = |main: &str, class_path: &Path| {
            let launch = jdk.launch(main).flag("-cp").flag(&class_path.to_string_lossy());
            // These are the JVM's defaults, which the other tests' programs do not have.
            launch.flags("-XX:-CheckJNICalls -XX:SoftRefLRUPolicyMSPerMB=1000")
        };

        let main = format!("org.springframework.boot.loader.launch.JarLauncher --shop.leaks={leaks}");
        let shop = launch(&main, &built.jar).flags("-Xmx512m -Dserver.port=0 -Djava.io.tmpdir=.");
        let mut jvm = shop.flags(flags).spawn();
        let port = loop {
            if let Some(port) = jvm.line().strip_prefix("The shop is open at http://127.0.0.1:") {
                break port.to_owned();
            }
        };
        let customers = launch(&format!("Customers {port} input"), &built.customers);
        Some(Self { jvm, customers: customers.flags(QUICK_JVM).start() })
    }

    /// Has so many customers buy something, and waits for the last one.
    pub fn serve(&mut self, customers: u32) {
        self.customers.order(&customers.to_string());
    }

    /// Like [`Self::serve`], and does something else in the meantime.
    pub fn serve_during<T>(&mut self, customers: u32, work: impl FnOnce(&Jvm) -> T) -> T {
        self.customers.tell(&customers.to_string());
        let result = work(&self.jvm);
        assert_eq!(self.customers.line(), "done");
        result
    }

    /// Ends it as an operator does, and checks that it has logged no error.
    pub fn finish(mut self) {
        self.customers.finish();
        let pid = Pid::from_raw(self.jvm.pid() as i32).expect("a process id is not zero");
        kill_process(pid, Signal::TERM).expect("it is our child");
        let ended = self.jvm.wait();
        // On a busy machine, Tomcat warns that something took long.
        let has_error = ended.stdout.iter().any(|line| !line.contains(" WARN "));
        assert!(ended.status == Some(128 + Signal::TERM.as_raw()) && !has_error, "{ended:#?}");
    }
}

/// Spring Boot 3 needs JDK 17.
fn newest_jdk() -> Option<&'static Jdk> {
    jdks_since(17).into_iter().max_by_key(|jdk| jdk.version)
}

fn build(jdk: &Jdk) -> Option<Built> {
    has_maven().then(|| {
        run(Command::new("mvn")
            .args(["--batch-mode", "--quiet", "--file", "demo/service"])
            .env("JAVA_HOME", jdk.home())
            .env("MAVEN_OPTS", QUICK_JVM));
        let folder = repository().join("target/service");
        let customers = folder.join("customers");
        run(jdk.javac().args(["-Xlint:all", "-Werror", "demo/service/Customers.java", "-d"]).arg(&customers));
        Built { jar: folder.join("shop.jar"), customers }
    })
}
