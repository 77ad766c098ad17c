package dev.heapsets.maven;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.RunCheck;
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
        Executions executions = new Executions(session, project, execution, excludedExecutions);
        MissingClasses missingClasses = missingClasses();
        if (!forks.isEmpty()) {
            remember(CHECKED_FORKS, all.size());
            getLog().info(RunCheck.check(forks, missingClasses::isMistake, getLog()::warn));
            executions.requireAgents(propertyName);
        } else if (ranTestsSince(Math.max(prepared, recall(CHECK_TIME, 0)))) {
            throw new MojoFailureException("Tests ran, but no test JVM left a report, since none had the agent. If the "
                    + "test plugin has an <argLine>, put @{argLine} in it. Do not set -DargLine or forkCount=0.");
        } else {
            getLog().info("No tests ran.");
        }
        executions.requireChecks();
        missingClasses.finish(getLog()::warn);
        remember(CHECK_TIME, System.currentTimeMillis());
    }

    /** The modules that share a set file with this one must not wait for its check. */
    @Override
    final void skipped() throws BuildFailure {
        missingClasses().finish(getLog()::warn);
    }

    @SuppressWarnings("unchecked")
    private MissingClasses missingClasses() {
        Object sets = getPluginContext().getOrDefault(SETS, SetFiles.configured(execution.getPlugin(), project));
        return new MissingClasses(session, project, execution, (List<String>) sets);
    }

    private boolean ranTestsSince(long millis) {
        return TestPlugin.SUREFIRE.ranTestsSince(millis, project) || TestPlugin.FAILSAFE.ranTestsSince(millis, project);
    }
}
