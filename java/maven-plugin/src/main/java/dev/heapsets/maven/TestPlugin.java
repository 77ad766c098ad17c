package dev.heapsets.maven;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The plugins that start test JVMs. */
enum TestPlugin {
    SUREFIRE,
    FAILSAFE;

    /** Whether the project has any execution of this plugin. */
    boolean runsIn(MavenProject project) {
        return !executions(project).isEmpty();
    }

    /** Returns the ids of the executions that fork no JVM, or whose {@code argLine} does not use {@code property}. */
    List<String> withoutAgent(String property, MavenProject project) {
        String reference = "{" + property + "}";
        return ids(project, execution -> "0".equals(setting("forkCount", execution))
                || !Objects.toString(setting("argLine", execution), reference).contains(reference));
    }

    /**
     * Returns the ids of the executions that run after {@code other} in {@code phase}. Maven always runs its default
     * executions first.
     */
    List<String> after(Plugin other, String phase, MavenProject project) {
        List<Plugin> order = project.getBuildPlugins();
        boolean isLater = order.indexOf(project.getPlugin(key())) > order.indexOf(other);
        String usualPhase = this == SUREFIRE ? "test" : "integration-test";
        return ids(project, execution -> isLater && !execution.getId().startsWith("default-")
                && Objects.toString(execution.getPhase(), usualPhase).equals(phase));
    }

    /** Whether this plugin has written any test result since the time {@code millis}. */
    boolean ranTestsSince(long millis, MavenProject project) {
        List<Path> folders = new ArrayList<>();
        folders.add(Paths.get(project.getBuild().getDirectory(), shortName() + "-reports"));
        executions(project).stream().map(execution -> setting("reportsDirectory", execution)).filter(Objects::nonNull)
                .forEach(folder -> folders.add(project.getBasedir().toPath().resolve(folder)));
        for (Path folder : folders) {
            File[] fresh = folder.toFile().listFiles(file -> file.lastModified() >= millis && isResult(file.getName()));
            if (fresh != null && fresh.length > 0) {
                return true;
            }
        }
        return false;
    }

    @Override
    public String toString() {
        return "maven-" + shortName() + "-plugin";
    }

    private static boolean isResult(String name) {
        return name.startsWith("TEST-") || name.endsWith(".txt");
    }

    private String shortName() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Returns the ids of the executions that are not turned off and that {@code test} accepts. */
    private List<String> ids(MavenProject project, Predicate<PluginExecution> test) {
        return executions(project).stream().filter(execution -> !"none".equals(execution.getPhase()))
                .filter(execution -> !"true".equals(setting("skip", execution)))
                .filter(execution -> !"true".equals(setting("skipTests", execution)))
                .filter(test).map(PluginExecution::getId).collect(Collectors.toList());
    }

    /**
     * Returns a parameter of an execution, or null if it is not set. Maven has already merged the plugin's own
     * configuration into each execution.
     */
    private static String setting(String parameter, PluginExecution execution) {
        Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
        Xpp3Dom setting = configuration == null ? null : configuration.getChild(parameter);
        return setting == null ? null : setting.getValue();
    }

    private List<PluginExecution> executions(MavenProject project) {
        Plugin plugin = project.getPlugin(key());
        return plugin == null ? new ArrayList<>() : plugin.getExecutions();
    }

    private String key() {
        return "org.apache.maven.plugins:" + this;
    }
}
