package dev.heapsets.internal;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Judges a run of tests by what its forks have left. */
public final class RunCheck {
    /** Forks tend to fail alike, and there may be one for each test class. */
    private static final int FORKS_IN_FULL = 3;

    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    /** The patterns that matched no class in any fork. */
    private Map<String, Diagnostic> unmatched;
    private boolean budgeted;
    private int failed;

    private RunCheck() {}

    /** Returns a line that says what passed. There must be at least one fork. */
    public static String check(List<Fork> forks, ClassPath classPath, Consumer<String> warn)
            throws IOException, BuildFailure {
        RunCheck run = new RunCheck();
        for (Fork fork : forks) {
            run.read(fork);
        }
        if (run.unmatched != null && run.budgeted) {
            run.unmatched.forEach((pattern, diagnostic) -> {
                if (!classPath.has(pattern)) {
                    run.problems.add(ClassPath.missingClassMessage(diagnostic));
                }
            });
        }
        run.warnings.forEach(warn);
        if (!run.problems.isEmpty()) {
            throw new BuildFailure("The heapsets check has failed.\n\n" + String.join("\n\n", run.problems) + "\n");
        }
        if (!run.budgeted) {
            warn.accept("no set has a budget, so nothing can fail; add one, as in <set name=\"a\" max-objects=\"0\">");
        }
        return "No memory budget is broken in " + forks.size() + (forks.size() == 1 ? " test JVM" : " test JVMs")
                + ". Reports are in " + forks.get(0).report("txt").getParent();
    }

    private void read(Fork fork) throws IOException {
        Response response = fork.response();
        if (response == null) {
            problems.add(fork + " left no report. Its JVM crashed, was killed or halted, or ran out of time to exit.");
            return;
        }
        if (!response.isDone()) {
            problems.add(fork + " could not report: " + response.messages());
            return;
        }
        String failures = response.failures();
        if (!failures.isEmpty()) {
            failed++;
            problems.add(failed <= FORKS_IN_FULL
                    ? "After the last test of " + fork + " (" + fork.report("txt") + "):\n\n" + failures
                    : fork + " has failed too: " + fork.report("txt"));
        }
        for (Diagnostic mistake : response.mistakes()) {
            if (response.isAboutSetWithBudget(mistake)) {
                problems.add(mistake
                        + "\nSuch a set would keep any budget. If that is meant, write warnings=\"false\".");
            }
        }
        budgeted |= response.hasBudget();
        if (unmatched == null) {
            unmatched = new LinkedHashMap<>(response.unmatchedClasses());
        }
        unmatched.keySet().retainAll(response.unmatchedClasses().keySet());
        for (Diagnostic warning : response.warnings()) {
            // A fork loads only the classes that its own tests use, so an unmatched class in one fork is normal.
            if (!warning.isUnmatchedClass()) {
                warnings.add(warning.toString());
            }
        }
    }
}
