package dev.heapsets.internal;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Decides whether a run of tests passes, from the responses that its forks have stored.
 *
 * <p>The run fails if a fork has no report, or if a set with a budget is over it or is inconclusive. It also fails if
 * such a set has a {@linkplain Diagnostic#isMistake() mistake} in any fork, or names a class that no fork loaded and
 * that is not on the test class path.
 */
public final class RunCheck {
    /** Only this many failed forks are shown in full. There may be one for each test class, all failing alike. */
    private static final int MAX_FORKS_SHOWN = 3;

    private final Set<String> problems = new LinkedHashSet<>();
    private final Set<String> warnings = new LinkedHashSet<>();
    /** The class patterns that matched nothing in every fork so far. It is null until one response is read. */
    private Map<String, Diagnostic> unmatched;
    private boolean hasAnyBudget;
    private int failedForks;

    private RunCheck() {}

    /**
     * Throws if the run fails, and otherwise returns a summary line. There must be at least one fork. {@code isMissing}
     * says whether a class pattern that no fork has matched is a mistake.
     */
    public static String check(List<Fork> forks, Predicate<Diagnostic> isMissing, Consumer<String> warn)
            throws IOException, BuildFailure {
        RunCheck run = new RunCheck();
        for (Fork fork : forks) {
            run.read(fork);
        }
        if (run.unmatched != null && run.hasAnyBudget) {
            run.unmatched.values().stream().filter(isMissing).map(ClassPath::missingClassMessage)
                    .forEach(run.problems::add);
        }
        run.warnings.forEach(warn);
        if (!run.problems.isEmpty()) {
            throw new BuildFailure("The heapsets check has failed.\n\n" + String.join("\n\n", run.problems) + "\n");
        }
        if (!run.hasAnyBudget) {
            warn.accept("no set has a budget, so nothing can fail; add one, as in <set name=\"a\" max-objects=\"0\">");
        }
        return "No memory budget is broken in " + forks.size() + (forks.size() == 1 ? " test JVM" : " test JVMs")
                + ". Reports are in " + forks.get(0).report("txt").getParent();
    }

    private void read(Fork fork) throws IOException {
        Response response = fork.response();
        problems.addAll(fork.problems());
        if (response == null) {
            if (fork.problems().isEmpty()) {
                problems.add(fork + " left no report. Its JVM crashed, was killed or halted, or ran out of time to "
                        + "exit.");
            }
            return;
        }
        if (!response.isDone()) {
            problems.add(fork + " could not report: " + response.messages());
            return;
        }
        addFailures(fork, response);
        for (Diagnostic mistake : response.mistakes()) {
            if (response.isAboutSetWithBudget(mistake)) {
                problems.add(mistake
                        + "\nSuch a set would keep any budget. If that is meant, write warnings=\"false\".");
            }
        }
        hasAnyBudget |= response.hasBudget();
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

    private void addFailures(Fork fork, Response response) {
        String failures = response.failures();
        if (!failures.isEmpty()) {
            String shown = Console.fits(failures) ? failures : response.failuresInBrief();
            problems.add(++failedForks <= MAX_FORKS_SHOWN
                    ? "After the last test of " + fork + " (" + fork.report("txt") + "):\n\n" + shown
                    : fork + " has failed too: " + fork.report("txt"));
        }
    }
}
