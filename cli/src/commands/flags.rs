//! The flags that several verbs share.

use std::path::PathBuf;

use clap::ValueHint;

use crate::attach::{JvmName, Target, default_tmpdir};
use crate::option_list::OptionList;
use crate::outcome::Problem;
use crate::report_files::ReportFiles;
use crate::set_files::{self, CheckedSets};

/// The JVM to attach to.
#[derive(clap::Args)]
pub struct TargetFlags {
    /// The JVM's process id, or its main class or jar or a part of that, as `heapsets ps` shows them
    #[arg(value_name = "PID|MAIN")]
    jvm: JvmName,
    /// A folder to exchange files in, as the JVM sees it; for a /tmp that is read-only or noexec
    #[arg(long, value_name = "FOLDER", default_value_os_t = default_tmpdir(), value_hint = ValueHint::DirPath)]
    tmpdir: PathBuf,
}

impl TargetFlags {
    pub fn target(&self) -> Result<Target<'_>, Problem> {
        Ok(Target { pid: self.jvm.pid()?, tmpdir: &self.tmpdir })
    }
}

/// The sets to evaluate.
#[derive(clap::Args)]
pub struct SetFlags {
    /// A set file, or a name that `heapsets sets` lists; repeatable
    #[arg(long, short, value_name = "SETS", value_hint = ValueHint::FilePath)]
    sets: Vec<String>,
    /// A set of the instances of a class and its subclasses, such as com.example.Session or '*.Session'; repeatable
    #[arg(long, value_name = "PATTERN")]
    class: Vec<String>,
}

impl SetFlags {
    pub fn read(&self) -> Result<CheckedSets, Problem> {
        let mut sets = set_files::read(&self.sets)?;
        self.class.iter().try_for_each(|pattern| sets.add_class(pattern))?;
        Ok(sets)
    }
}

#[derive(clap::Args)]
pub struct OutFlag {
    /// Write the report to a .txt, .json or .html file; repeatable. %p is the JVM's pid, %t the time and %n the next number
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath)]
    out: Vec<String>,
}

impl OutFlag {
    /// Returns the files, after checking that each could be written.
    pub fn files(&self) -> Result<ReportFiles, Problem> {
        let mut options = OptionList::default();
        options.add_each("out", &self.out);
        Ok(ReportFiles::checked(options.check()?.outputs)?)
    }
}

/// What a report shows, and how the heap is read for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Capture")]
pub struct CaptureFlags {
    #[command(flatten)]
    details: DetailFlags,
    #[command(flatten)]
    walk: WalkFlags,
}

impl CaptureFlags {
    pub fn options(&self, needs_retainers: bool) -> Result<OptionList, Vec<String>> {
        let mut options = self.walk.options()?;
        self.details.add_to(&mut options, needs_retainers);
        Ok(options)
    }

    pub fn has_values(&self) -> bool {
        self.details.values
    }
}

/// What a report shows.
#[derive(clap::Args)]
pub struct DetailFlags {
    /// The groups of root paths to show for each set; 0 for none [default: 5]
    #[arg(long, value_name = "N")]
    paths: Option<usize>,
    /// Also show what retains the most memory
    #[arg(long)]
    retainers: bool,
    /// Show a few keys or elements of the members. The report then has data of the program in it
    #[arg(long)]
    values: bool,
}

impl DetailFlags {
    pub fn add_to(&self, options: &mut OptionList, needs_retainers: bool) {
        options.add_each("paths", self.paths);
        options.flag_if(self.retainers || needs_retainers, "retainers");
        options.flag_if(self.values, "values");
    }
}

/// How the heap is read.
#[derive(clap::Args)]
pub struct WalkFlags {
    /// How to read the heap [default: auto]
    #[arg(long, value_parser = ["auto", "direct", "jvmti"])]
    walker: Option<String>,
    /// Whether to read the heap in a forked copy of the JVM, which keeps the pause short [default: auto]
    #[arg(long, value_parser = ["auto", "on", "off"])]
    snapshot: Option<String>,
    #[command(flatten)]
    limits: LimitFlags,
}

impl WalkFlags {
    pub fn options(&self) -> Result<OptionList, Vec<String>> {
        let mut options = self.limits.options();
        options.add_each("walker", &self.walker);
        options.add_each("snapshot", &self.snapshot);
        options.check()?;
        Ok(options)
    }
}

/// Limits on the pause and the memory that a capture takes from the program.
#[derive(clap::Args)]
pub struct LimitFlags {
    /// Give up rather than pause the program for longer, such as 500ms
    #[arg(long, value_name = "DURATION")]
    max_pause: Option<String>,
    /// Give up rather than take more native memory, such as 1G [default: half of what is free]
    #[arg(long, value_name = "SIZE")]
    max_memory: Option<String>,
}

impl LimitFlags {
    pub fn options(&self) -> OptionList {
        let mut options = OptionList::default();
        options.add_each("max-pause", &self.max_pause);
        options.add_each("max-memory", &self.max_memory);
        options
    }
}
