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
    /** The key, in the plugin's context, of the number of forks that an earlier check has judged. */
    static final String JUDGED = "judged";
    /** The key of the time of that check. */
    private static final String CHECKED = "checked";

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
        List<Fork> forks = all.subList((int) Math.min(recall(JUDGED, 0), all.size()), all.size());
        long prepared = recall(PREPARED, -1);
        if (prepared < 0 && (forks.isEmpty() || ranTestsSince(session.getStartTime().getTime()))) {
            throw new MojoFailureException("No test JVM had the agent. Add the goal prepare-agent to the execution.");
        }
        if (!forks.isEmpty()) {
            remember(JUDGED, all.size());
            getLog().info(RunCheck.check(forks, classPath(), getLog()::warn));
            requireNoGaps();
        } else if (ranTestsSince(Math.max(prepared, recall(CHECKED, 0)))) {
            throw new MojoFailureException("Tests ran, but no test JVM left a report, since none had the agent. If the "
                    + "test plugin has an <argLine>, put @{argLine} in it. Do not set -DargLine or forkCount=0.");
        } else {
            getLog().info("No tests ran.");
        }
        remember(CHECKED, System.currentTimeMillis());
    }

    /** The plugin whose JVMs this goal is for. */
    TestPlugin testPlugin() {
        return TestPlugin.SUREFIRE;
    }

    /** That some JVMs have reported says nothing of an execution that has no agent, or is yet to run. */
    private void requireNoGaps() throws MojoFailureException {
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
