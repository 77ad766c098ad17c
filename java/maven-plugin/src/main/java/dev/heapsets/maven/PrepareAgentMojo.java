package dev.heapsets.maven;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.ForkArguments;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.Parameter;

/** Adds the agent to the property that Surefire and Failsafe take their JVM arguments from. */
@Mojo(name = "prepare-agent", defaultPhase = LifecyclePhase.INITIALIZE, threadSafe = true)
public final class PrepareAgentMojo extends HeapSetsMojo {
    /** Set files in the module, in a parent or after {@code classpath:}, and names of predefined sets. */
    @Parameter(property = "heapsets.sets")
    private List<String> sets = new ArrayList<>();

    /** More agent options, one in each element, such as {@code paths=10}. */
    @Parameter
    private List<String> options = new ArrayList<>();

    @Override
    void run() throws IOException, BuildFailure, MojoFailureException {
        // With two phases on the command line, as in "mvn test verify", this goal runs twice.
        boolean first = recall(PREPARE_TIME, -1) < 0;
        remember(PREPARE_TIME, System.currentTimeMillis());
        if (isOnlyAParent()) {
            return;
        }
        if (sets.isEmpty() || sets.contains(null) || options.contains(null)) {
            throw new MojoFailureException("The plugin needs sets, and no element may be empty. Write, for example, "
                    + "<configuration><sets><set>leaks.xml</set></sets></configuration>.");
        }
        List<String> sources = new ArrayList<>();
        sets.forEach(set -> sources.add(SetFiles.locate(set, project)));
        remember(SETS, sources);
        URL jar = ForkArguments.class.getProtectionDomain().getCodeSource().getLocation();
        Path work = Paths.get(project.getBuild().getDirectory(), "heapsets-agent");
        Path reports = reportsDirectory.toPath();
        addToProperty(ForkArguments.prepare(jar, work, reports, sources, options));
        if (first) {
            Fork.clear(reports);
        }
        remember(CheckMojo.CHECKED_FORKS, Math.min(recall(CheckMojo.CHECKED_FORKS, 0), Fork.in(reports).size()));
    }

    /** Defines the property even when the goal is skipped, because a POM may refer to it as {@code @{argLine}}. */
    @Override
    void skipped() {
        project.getProperties().putIfAbsent(propertyName, "");
    }

    /** Replaces what an earlier run of this goal has added. */
    private void addToProperty(List<String> arguments) {
        String key = getClass().getName() + "." + propertyName;
        String earlier = Objects.toString(project.getContextValue(key), "");
        String added = arguments.stream().map(argument -> " " + quote(argument)).collect(Collectors.joining());
        String line = project.getProperties().getProperty(propertyName, "").replace(earlier, "") + added;
        project.setContextValue(key, added);
        project.getProperties().setProperty(propertyName, line);
        getLog().info(propertyName + " set to " + line.trim());
    }

    /** Whether the project only passes the plugin on to its modules. Such a parent need not have the set files. */
    private boolean isOnlyAParent() {
        return project.getPackaging().equals("pom")
                && Arrays.stream(TestPlugin.values()).noneMatch(plugin -> plugin.runsIn(project));
    }

    /** Surefire splits at spaces outside quotes, and joins quoted parts that touch. */
    private static String quote(String argument) {
        return argument.matches("[^\\s\"']*") ? argument : '"' + argument.replace("\"", "\"'\"'\"") + '"';
    }
}
