package dev.heapsets.maven;

import java.util.Arrays;
import java.util.List;
import org.apache.maven.execution.MavenSession;

/** The order of the phases of Maven's default lifecycle. */
final class Phases {
    private static final List<String> IN_ORDER = Arrays.asList("validate", "initialize", "generate-sources",
            "process-sources", "generate-resources", "process-resources", "compile", "process-classes",
            "generate-test-sources", "process-test-sources", "generate-test-resources", "process-test-resources",
            "test-compile", "process-test-classes", "test", "prepare-package", "package", "pre-integration-test",
            "integration-test", "post-integration-test", "verify", "install", "deploy");

    private Phases() {}

    /** Returns the position of a phase, or -1 for null and for any other name, such as {@code none}. */
    static int position(String phase) {
        return IN_ORDER.indexOf(phase);
    }

    /** Returns the position of the last phase that this build runs. */
    static int last(MavenSession session) {
        return session.getGoals().stream().mapToInt(Phases::position).max().orElse(-1);
    }
}
