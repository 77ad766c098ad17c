package dev.heapsets.maven;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.project.MavenProject;

/** Finds executions of Surefire and Failsafe whose tests go unchecked. The reports of others would hide that. */
final class Executions {
    private final MavenSession session;
    private final MavenProject project;
    private final MojoExecution check;
    private final List<String> excluded;

    Executions(MavenSession session, MavenProject project, MojoExecution check, List<String> excluded) {
        this.session = session;
        this.project = project;
        this.check = check;
        this.excluded = excluded;
    }

    /** Fails if an execution up to the phase of this check has no agent. */
    void requireAgents(String property) throws MojoFailureException {
        int now = Phases.position(Objects.toString(check.getLifecyclePhase(), defaultPhase(check.getGoal())));
        for (TestPlugin plugin : TestPlugin.values()) {
            for (PluginExecution tests : plugin.activeExecutions(project, session)) {
                if (plugin.phaseOf(tests) <= now && !TestPlugin.hasAgent(tests, property)) {
                    refuse(plugin, tests,
                            "has no agent. Put @{" + property + "} in its <argLine>, and do not set forkCount=0");
                }
            }
        }
    }

    /** Fails if this build runs an execution after the last check. */
    void requireChecks() throws MojoFailureException {
        Plugin own = project.getPlugin(check.getPlugin().getKey());
        if (own == null || check.getLifecyclePhase() == null) {
            return;
        }
        requireCheckOnCommandLine();
        int lastCheck = own.getExecutions().stream().mapToInt(Executions::lastCheckOf).max().orElse(-1);
        for (TestPlugin plugin : TestPlugin.values()) {
            for (PluginExecution tests : plugin.activeExecutions(project, session)) {
                int phase = plugin.phaseOf(tests);
                if (phase == lastCheck && plugin.runsAfter(own, tests, project)) {
                    refuse(plugin, tests, "runs after the check. Declare heapsets-maven-plugin below " + plugin);
                } else if (phase > lastCheck && phase <= Phases.last(session) && plugin.mayFindTests(tests, project)) {
                    refuse(plugin, tests, "runs after the last check. Add the goal check-integration");
                }
            }
        }
    }

    /** Maven runs the arguments of its command line in their order, so a goal there can come after every phase. */
    private void requireCheckOnCommandLine() throws MojoFailureException {
        String unchecked = null;
        for (String argument : session.getGoals()) {
            if (Phases.position(argument) >= Phases.position(check.getLifecyclePhase())
                    || argument.matches(".*heapsets.*:check.*")) {
                unchecked = null;
            } else if (Arrays.stream(TestPlugin.values()).anyMatch(plugin -> plugin.isRunBy(argument))) {
                String id = argument.contains("@") ? argument.substring(argument.indexOf('@') + 1) : "default-cli";
                unchecked = excluded.contains(id) ? unchecked : argument;
            }
        }
        if (unchecked != null) {
            throw new MojoFailureException("The goal " + unchecked + " runs after the last check. Put heapsets:check "
                    + "after it on the command line; or name its execution in <excludedExecutions>.");
        }
    }

    private void refuse(TestPlugin plugin, PluginExecution tests, String problem) throws MojoFailureException {
        if (!excluded.contains(tests.getId())) {
            throw new MojoFailureException("The execution " + tests.getId() + " of " + plugin + " " + problem
                    + "; or name it in <excludedExecutions>.");
        }
    }

    private static int lastCheckOf(PluginExecution execution) {
        return execution.getGoals().stream().filter(goal -> goal.startsWith("check"))
                .mapToInt(goal -> Phases.position(Objects.toString(execution.getPhase(), defaultPhase(goal))))
                .max().orElse(-1);
    }

    private static String defaultPhase(String checkGoal) {
        return checkGoal.equals("check") ? "test" : "verify";
    }
}
