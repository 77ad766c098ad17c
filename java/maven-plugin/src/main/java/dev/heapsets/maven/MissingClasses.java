package dev.heapsets.maven;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.Diagnostic;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.Plugin;
import org.apache.maven.plugin.MojoExecution;
import org.apache.maven.project.MavenProject;

/**
 * Decides whether a class that a set names, and that a module does not have, is a mistake.
 *
 * <p>If several modules share a set file, each has only some of its classes. So each leaves its class path and its
 * missing classes in its project, and the last of them fails for the classes that no module has. A build of only some
 * modules cannot tell, and warns.
 */
final class MissingClasses {
    private static final String CLASS_PATH = MissingClasses.class.getName() + ".classPath";
    private static final String MESSAGES = MissingClasses.class.getName() + ".messages";

    private final MavenSession session;
    private final MavenProject project;
    private final List<MavenProject> sharingModules;
    private final boolean mayLackModules;
    /** The message for each class pattern that is left to the last module. */
    private final Map<String, String> deferred = new LinkedHashMap<>();

    /** {@code sets} are those of this module, as {@link SetFiles#locate} has them. */
    MissingClasses(MavenSession session, MavenProject project, MojoExecution check, List<String> sets) {
        this.session = session;
        this.project = project;
        List<String> files = sets.stream().filter(SetFiles::isFile).collect(Collectors.toList());
        sharingModules = session.getProjects().stream().filter(it -> it == project || shares(it, check, files))
                .collect(Collectors.toList());
        mayLackModules = startsInsideAModule() && files.stream().anyMatch(this::mayBeOfOtherModules)
                || session.getAllProjects().stream()
                        .anyMatch(it -> !sharingModules.contains(it) && !it.getPackaging().equals("pom")
                                && shares(it, check, files));
    }

    /** Whether the build must fail at once for this diagnostic. */
    boolean isMistake(Diagnostic unmatchedClass) {
        boolean isMissing = new ClassPath(classPath(project)).lacks(unmatchedClass);
        if (isMissing && (mayLackModules || sharingModules.size() > 1)) {
            deferred.put(unmatchedClass.subject(), ClassPath.missingClassMessage(unmatchedClass));
            return false;
        }
        return isMissing;
    }

    /** Ends the check of this module. If it is the last of those that share its files, it judges for all of them. */
    @SuppressWarnings("unchecked")
    void finish(Consumer<String> warn) throws BuildFailure {
        Map<String, String> messages = new LinkedHashMap<>();
        List<File> entries = new ArrayList<>();
        synchronized (session.getRequest()) {
            project.setContextValue(CLASS_PATH, classPath(project));
            project.setContextValue(MESSAGES, deferred);
            if (sharingModules.stream().anyMatch(module -> module.getContextValue(CLASS_PATH) == null)) {
                return;
            }
            for (MavenProject module : sharingModules) {
                entries.addAll((List<File>) module.getContextValue(CLASS_PATH));
                messages.putAll((Map<String, String>) module.getContextValue(MESSAGES));
            }
        }
        session.getAllProjects().forEach(module -> entries.addAll(outputs(module)));
        messages.keySet().removeIf(new ClassPath(entries)::has);
        if (mayLackModules) {
            messages.keySet().forEach(pattern -> warn.accept("no module of this build has a class that matches "
                    + pattern + "; a build of all modules checks whether that is a mistake"));
        } else if (!messages.isEmpty()) {
            throw new BuildFailure("The heapsets check has failed for a set file that several modules share.\n\n"
                    + String.join("\n\n", messages.values()) + "\n");
        }
    }

    private boolean mayBeOfOtherModules(String file) {
        return !new File(file).toPath().startsWith(project.getBasedir().toPath());
    }

    private boolean startsInsideAModule() {
        MavenProject top = session.getTopLevelProject();
        MavenProject parent = top == null ? null : top.getParent();
        return parent != null && parent.getBasedir() != null && !parent.getModules().isEmpty();
    }

    private static boolean shares(MavenProject module, MojoExecution check, List<String> files) {
        Plugin plugin = module.getPlugin(check.getPlugin().getKey());
        if (plugin == null || plugin.getExecutions().stream()
                .noneMatch(it -> it.getGoals().contains(check.getGoal()) && !"none".equals(it.getPhase()))) {
            return false;
        }
        // A module with no sets in its POM has those of -Dheapsets.sets.
        List<String> own = SetFiles.configured(plugin, module);
        return own.isEmpty() ? !files.isEmpty() : !Collections.disjoint(own, files);
    }

    private static List<File> classPath(MavenProject module) {
        List<File> entries = outputs(module);
        module.getArtifacts().forEach(artifact -> entries.add(artifact.getFile()));
        return entries;
    }

    private static List<File> outputs(MavenProject module) {
        List<File> folders = new ArrayList<>();
        folders.add(new File(module.getBuild().getTestOutputDirectory()));
        folders.add(new File(module.getBuild().getOutputDirectory()));
        return folders;
    }
}
