package dev.heapsets.maven;

import dev.heapsets.internal.ClassPathFile;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.maven.model.ConfigurationContainer;
import org.apache.maven.model.Plugin;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/** Finds the set files that a module names. */
final class SetFiles {
    private SetFiles() {}

    /**
     * Returns the name of a predefined set or of a file on the class path, or else an absolute path. A file is looked
     * for in the module, and then in its parents. A missing one is passed on too, so that the agent's error says where
     * it looked.
     */
    static String locate(String set, MavenProject project) {
        if (set.startsWith(ClassPathFile.PREFIX) || set.matches("[\\w-]+") && !resolve(set, project).isFile()) {
            return set;
        }
        for (MavenProject level = project; level != null && level.getBasedir() != null; level = level.getParent()) {
            if (resolve(set, level).isFile()) {
                return resolve(set, level).getAbsolutePath();
            }
        }
        return resolve(set, project).getAbsolutePath();
    }

    /** Returns the files that the POM gives this plugin, as {@link #locate} has them. Predefined sets are left out. */
    static List<String> configured(Plugin plugin, MavenProject project) {
        List<String> files = new ArrayList<>();
        Stream.<ConfigurationContainer>concat(Stream.of(plugin), plugin.getExecutions().stream())
                .map(container -> (Xpp3Dom) container.getConfiguration()).filter(Objects::nonNull)
                .map(configuration -> configuration.getChild("sets")).filter(Objects::nonNull)
                .flatMap(sets -> Stream.of(sets.getChildren())).map(Xpp3Dom::getValue).filter(Objects::nonNull)
                .map(set -> locate(set, project)).filter(SetFiles::isFile).forEach(files::add);
        return files;
    }

    /** Whether a result of {@link #locate} is a file, and not a predefined set. */
    static boolean isFile(String located) {
        return located.startsWith(ClassPathFile.PREFIX) || new File(located).isAbsolute();
    }

    private static File resolve(String set, MavenProject project) {
        return project.getBasedir().toPath().resolve(set).normalize().toFile();
    }
}
