package dev.heapsets.maven;

import java.io.File;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.apache.maven.model.Plugin;
import org.apache.maven.model.PluginExecution;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** The plugins that start test JVMs. */
enum TestPlugin {
    SUREFIRE,
    FAILSAFE;

    /** Whether it has any execution. */
    boolean runsIn(MavenProject project) {
        return !executions(project).isEmpty();
    }

    /** Whether the POM gives it JVM arguments that leave out a property. */
    boolean ignores(String property, MavenProject project) {
        return settings("argLine", project).stream().anyMatch(line -> !line.contains("{" + property + "}"));
    }

    /** Whether it has written the result of any test since a time. */
    boolean ranTestsSince(long millis, MavenProject project) {
        List<Path> folders = new ArrayList<>();
        folders.add(Paths.get(project.getBuild().getDirectory(), shortName() + "-reports"));
        for (String folder : settings("reportsDirectory", project)) {
            folders.add(project.getBasedir().toPath().resolve(folder));
        }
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

    /** The values of a parameter, in all executions. Maven has merged the plugin's own into each. */
    private List<String> settings(String parameter, MavenProject project) {
        List<String> values = new ArrayList<>();
        for (PluginExecution execution : executions(project)) {
            Xpp3Dom configuration = (Xpp3Dom) execution.getConfiguration();
            Xpp3Dom setting = configuration == null ? null : configuration.getChild(parameter);
            if (setting != null && setting.getValue() != null) {
                values.add(setting.getValue());
            }
        }
        return values;
    }

    private List<PluginExecution> executions(MavenProject project) {
        Plugin plugin = project.getPlugin("org.apache.maven.plugins:" + this);
        return plugin == null ? new ArrayList<>() : plugin.getExecutions();
    }
}
