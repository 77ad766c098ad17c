package dev.heapsets.maven;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.RunCheck;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Fails the build unless each of Surefire's JVMs has reported, and kept every budget. */
@Mojo(name = "check", defaultPhase = LifecyclePhase.TEST, requiresDependencyResolution = ResolutionScope.TEST,
        threadSafe = true)
public class CheckMojo extends HeapSetsMojo {
    /** The key, in the plugin's context, of the number of forks that earlier checks have covered. */
    static final String CHECKED_FORKS = "checkedForks";
    /** The key of the time of the last check. */
    private static final String CHECK_TIME = "checkTime";

    @Parameter(defaultValue = "${session}", readonly = true, required = true)
    private MavenSession session;

    @Parameter(defaultValue = "${mojoExecution}", readonly = true, required = true)
    private MojoExecution execution;

    /** The ids of executions of Surefire or Failsafe that are meant to go unchecked. */
    @Parameter
    private List<String> excludedExecutions = new ArrayList<>();

    @Override
    final void run() throws IOException, BuildFailure, MojoFailureException {
        List<Fork> all = Fork.in(reportsDirectory.toPath());
        List<Fork> forks = all.subList((int) Math.min(recall(CHECKED_FORKS, 0), all.size()), all.size());
        long prepared = recall(PREPARE_TIME, -1);
        if (prepared < 0 && (forks.isEmpty() || ranTestsSince(session.getStartTime().getTime()))) {
            throw new MojoFailureException("No test JVM had the agent. Add the goal prepare-agent to the execution.");
        }
        if (!forks.isEmpty()) {
            remember(CHECKED_FORKS, all.size());
            getLog().info(RunCheck.check(forks, classPath(), getLog()::warn));
            requireAllExecutionsChecked();
        } else if (ranTestsSince(Math.max(prepared, recall(CHECK_TIME, 0)))) {
            throw new MojoFailureException("Tests ran, but no test JVM left a report, since none had the agent. If the "
                    + "test plugin has an <argLine>, put @{argLine} in it. Do not set -DargLine or forkCount=0.");
        } else {
            getLog().info("No tests ran.");
        }
        remember(CHECK_TIME, System.currentTimeMillis());
    }

    /** The plugin whose JVMs this goal is for. */
    TestPlugin testPlugin() {
        return TestPlugin.SUREFIRE;
    }

    /**
     * Fails if an execution of the test plugin has no agent or runs after this check. Reports from other executions
     * would otherwise hide that its tests go unchecked.
     */
    private void requireAllExecutionsChecked() throws MojoFailureException {
        TestPlugin plugin = testPlugin();
        refuse(plugin.withoutAgent(propertyName, project),
                "has no agent. Put @{" + propertyName + "} in its <argLine>, and do not set forkCount=0");
        refuse(plugin.after(execution.getPlugin(), execution.getLifecyclePhase(), project),
                "runs after the check. Declare heapsets-maven-plugin below " + plugin);
    }

    private void refuse(List<String> executions, String problem) throws MojoFailureException {
        executions.removeAll(excludedExecutions);
        if (!executions.isEmpty()) {
            throw new MojoFailureException("The execution " + executions.get(0) + " of " + testPlugin() + " " + problem
                    + "; or name it in <excludedExecutions>.");
        }
    }

    private boolean ranTestsSince(long millis) {
        return TestPlugin.SUREFIRE.ranTestsSince(millis, project) || TestPlugin.FAILSAFE.ranTestsSince(millis, project);
    }

    private ClassPath classPath() {
        List<File> entries = new ArrayList<>();
        entries.add(new File(project.getBuild().getTestOutputDirectory()));
        entries.add(new File(project.getBuild().getOutputDirectory()));
        project.getArtifacts().forEach(artifact -> entries.add(artifact.getFile()));
        return new ClassPath(entries);
    }
}
