package dev.heapsets.maven;

import dev.heapsets.internal.ClassPath;
import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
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

    /** Returns the executions that run tests, and that are not turned off. */
    List<PluginExecution> activeExecutions(MavenProject project, MavenSession session) {
        Predicate<String> isSet = property -> Boolean.parseBoolean(
                session.getUserProperties().getProperty(property, project.getProperties().getProperty(property)));
        List<String> skips = this == FAILSAFE ? Arrays.asList("skip", "skipTests", "skipITs")
                : Arrays.asList("skip", "skipTests");
        boolean areSkipped = skips.stream().map(skip -> skip.equals("skip") ? "maven.test.skip" : skip).anyMatch(isSet);
        return executions(project).stream().filter(it -> it.getGoals().contains(goal()) && phaseOf(it) >= 0)
                .filter(it -> skips.stream().noneMatch(skip -> "true".equals(setting(skip, it))))
                .filter(it -> !areSkipped || skips.stream().anyMatch(skip -> "false".equals(setting(skip, it))))
                .collect(Collectors.toList());
    }

    /** Whether an argument of Maven's command line runs this plugin's tests, as {@code surefire:test@again} does. */
    boolean isRunBy(String argument) {
        return argument.matches("(" + shortName() + "|.*" + this + "(:[^:]+)?):" + goal() + "(@.*)?");
    }

    /** Returns the {@linkplain Phases#position position} of the phase in which an execution runs. */
    int phaseOf(PluginExecution execution) {
        return Phases.position(Objects.toString(execution.getPhase(), goal()));
    }

    /** Whether an execution forks its JVMs with an {@code argLine} that uses {@code property}. */
    static boolean hasAgent(PluginExecution execution, String property) {
        String reference = "{" + property + "}";
        return !"0".equals(setting("forkCount", execution))
                && Objects.toString(setting("argLine", execution), reference).contains(reference);
    }

    /** Whether an execution runs after {@code other} within one phase. Maven runs its default executions first. */
    boolean runsAfter(Plugin other, PluginExecution execution, MavenProject project) {
        List<Plugin> order = project.getBuildPlugins();
        return order.indexOf(project.getPlugin(key())) > order.indexOf(other)
                && !execution.getId().startsWith("default-");
    }

    /** Many parent POMs give Failsafe to every module, also to those that have no integration test. */
    boolean mayFindTests(PluginExecution execution, MavenProject project) {
        ClassPath tests = ClassPath.only(new File(project.getBuild().getTestOutputDirectory()));
        boolean hasOwnChoice = Stream.of("test", "includes", "includesFile", "suiteXmlFiles")
                .anyMatch(parameter -> element(parameter, execution) != null);
        Stream<String> patterns = this == SUREFIRE || hasOwnChoice ? Stream.of("*")
                : Stream.of("IT*", "*.IT*", "*IT", "*ITCase");
        return element("dependenciesToScan", execution) != null || patterns.anyMatch(tests::has);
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

    /** The goal that runs tests. It is also the name of its usual phase. */
    private String goal() {
        return this == SUREFIRE ? "test" : "integration-test";
    }

    /**
     * Returns a parameter of an execution, or null if it has its default value. An empty element has that too, unless
     * it overrides what it inherits.
     */
    private static String setting(String parameter, PluginExecution execution) {
        Xpp3Dom setting = element(parameter, execution);
        String value = setting == null ? "" : Objects.toString(setting.getValue(), "");
        boolean overrides = setting != null && "override".equals(setting.getAttribute("combine.self"));
        return value.isEmpty() && !overrides ? null : value;
    }

    /** Maven has already merged the plugin's own configuration into each execution. */
    private static Xpp3Dom element(String parameter, PluginExecution execution) {
        Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
        return configuration == null ? null : configuration.getChild(parameter);
    }

    private List<PluginExecution> executions(MavenProject project) {
        Plugin plugin = project.getPlugin(key());
        return plugin == null ? new ArrayList<>() : plugin.getExecutions();
    }

    private String key() {
        return "org.apache.maven.plugins:" + this;
    }
}
