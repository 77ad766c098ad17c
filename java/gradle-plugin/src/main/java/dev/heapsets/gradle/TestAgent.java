package dev.heapsets.gradle;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.ClassPathFile;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.ForkArguments;
import dev.heapsets.internal.Library;
import dev.heapsets.internal.RunCheck;
import dev.heapsets.internal.Skipping;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URL;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.gradle.api.GradleException;
import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.file.DirectoryProperty;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;
import org.gradle.api.tasks.Input;
import org.gradle.api.tasks.InputFiles;
import org.gradle.api.tasks.Optional;
import org.gradle.api.tasks.OutputDirectory;
import org.gradle.api.tasks.PathSensitive;
import org.gradle.api.tasks.PathSensitivity;
import org.gradle.api.tasks.testing.Test;
import org.gradle.api.tasks.testing.logging.TestExceptionFormat;
import org.gradle.process.CommandLineArgumentProvider;

/** The agent of one test task, with the inputs and outputs that it adds. Gradle needs it to be public. */
public abstract class TestAgent implements CommandLineArgumentProvider {
    static final String UNSUPPORTED = "heapsets.unsupported";

    /** The JVM arguments. They are set when the task starts, and stay empty if it runs without the agent. */
    private final List<String> arguments = new ArrayList<>();
    /** Whether Gradle itself prints the message of a failed test. It is set when the task starts. */
    private boolean showsMessages;

    /** The set files. Their names are inputs too, because a set without a name is named after its file. */
    @InputFiles
    @PathSensitive(PathSensitivity.NAME_ONLY)
    public abstract ConfigurableFileCollection getSets();

    /** The names of set files on the class path, whose content is an input of the task already. */
    @Input
    public abstract ListProperty<String> getClassPathSets();

    /** The names of predefined sets. */
    @Input
    public abstract ListProperty<String> getPredefined();

    /** More agent options. */
    @Input
    public abstract ListProperty<String> getOptions();

    /** Whether the user wants the agent. */
    @Input
    public abstract Property<Boolean> getEnabled();

    /** The build's own {@code -Dheapsets.unsupported}. */
    @Input
    @Optional
    public abstract Property<String> getUnsupported();

    /** The build's own {@code -Dheapsets.skip}. */
    @Input
    @Optional
    public abstract Property<String> getSkip();

    /** Where each test JVM writes its report. */
    @OutputDirectory
    public abstract DirectoryProperty getReports();

    @Override
    public Iterable<String> asArguments() {
        List<String> all = new ArrayList<>(arguments);
        if (getUnsupported().isPresent()) {
            all.add("-D" + UNSUPPORTED + "=" + getUnsupported().get());
        }
        if (getSkip().isPresent()) {
            all.add("-D" + Skipping.PROPERTY + "=" + Skipping.meansSkip(getSkip().get()));
        }
        if (showsMessages) {
            all.add("-Dheapsets.gradleShowsMessages=true");
        }
        return all;
    }

    static TestAgent of(Test test) {
        for (CommandLineArgumentProvider provider : test.getJvmArgumentProviders()) {
            if (provider instanceof TestAgent) {
                return (TestAgent) provider;
            }
        }
        throw new GradleException("The build has removed the heapsets agent from the jvmArgumentProviders of "
                + test.getPath() + ". To run without it, add its name to heapsets.excludedTasks.");
    }

    void prepare(Test test) {
        List<String> sets = new ArrayList<>();
        getSets().forEach(file -> sets.add(file.getAbsolutePath()));
        sets.addAll(getPredefined().get());
        getClassPathSets().get().forEach(name -> sets.add(ClassPathFile.PREFIX + name));
        showsMessages = test.getTestLogging().getExceptionFormat() == TestExceptionFormat.FULL;
        if (Skipping.meansSkip(getSkip().getOrNull())) {
            test.getLogger().lifecycle("heapsets: " + test.getPath() + ": " + Skipping.UNCHECKED);
        } else if (!getEnabled().get()) {
            test.getLogger().lifecycle("heapsets: " + test.getPath() + " is excluded from the check");
        } else if (sets.isEmpty()) {
            warn(test, test.getPath() + " has no sets to check; write heapsets { sets.from(\"leaks.xml\") }");
        } else if (!Library.isBundled() && "skip".equals(getUnsupported().getOrNull())) {
            test.getLogger().warn(Library.missing() + " Its checks are skipped.");
        } else {
            Path work = test.getTemporaryDir().toPath().resolve("heapsets");
            URL jar = TestAgent.class.getResource("heapsets.jar");
            attempt(() -> {
                arguments.addAll(ForkArguments.prepare(jar, work, reports(), sets, getOptions().get()));
                Fork.clear(reports());
            });
        }
    }

    /** Checks the forks' reports. There are none if Gradle found no test class, and that is not a failure. */
    void check(Test test) {
        List<Fork> forks = Fork.in(reports());
        if (!arguments.isEmpty() && !forks.isEmpty()) {
            ClassPath classPath = new ClassPath(test.getClasspath().getFiles());
            attempt(() -> test.getLogger()
                    .lifecycle(RunCheck.check(forks, classPath::lacks, warning -> warn(test, warning))));
        }
    }

    private Path reports() {
        return getReports().get().getAsFile().toPath();
    }

    private static void warn(Test test, String warning) {
        test.getLogger().warn("heapsets: warning: " + warning);
    }

    private static void attempt(Step step) {
        try {
            step.run();
        } catch (BuildFailure e) {
            throw new GradleException(e.getMessage());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private interface Step {
        void run() throws IOException, BuildFailure;
    }
}
