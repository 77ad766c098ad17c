package dev.heapsets;

import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.Diagnostic;
import dev.heapsets.internal.Failure;
import dev.heapsets.internal.Neighbours;
import dev.heapsets.internal.Response;
import dev.heapsets.internal.Skipping;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Sends a request, and turns the agent's response into results or an {@link AssertionError}. */
final class Checks {
    /** For each class pattern, whether it matches a class that could be loaded. Searching for one is slow. */
    private static final Map<String, Boolean> CLASS_EXISTS = new ConcurrentHashMap<>();
    private static final Set<String> PRINTED_WARNINGS = ConcurrentHashMap.newKeySet();

    private Checks() {}

    /** Records that a class exists, so that its name is not taken for a mistake after the class is unloaded. */
    static void recordExistingClass(String className) {
        CLASS_EXISTS.put(className, true);
    }

    /** Returns one result for each set. Fails if a set is inconclusive, because its figures may miss a leak. */
    static List<Result> results(Request request) {
        if (Skipping.isRequested()) {
            // A test is skipped, because it would go on to check the figures. Outside a test, the query runs.
            Skipping.skipRunningTest(Skipping.UNCHECKED);
        }
        Response response = request.send();
        printNewWarnings(response);
        return results(response);
    }

    /** Returns the response. Fails if a set is inconclusive or has a mistake, such as a misspelt name. */
    static Response conclusive(Request request) {
        Response response = request.send();
        failOnMistakes(response);
        printNewWarnings(response);
        results(response);
        return response;
    }

    /**
     * Fails if a set is over its budget, is inconclusive or has a mistake. {@code headline} is the first line of the
     * message in the first two cases.
     */
    static void assertBudgets(String headline, Request request) {
        if (Skipping.endsCheck()) {
            return;
        }
        Response response = Request.requireDone(request.attemptUntilSettled());
        if (!response.hasBudget()) {
            throw new IllegalArgumentException("no set has a budget; add one: <set name=\"a\" max-objects=\"0\">");
        }
        String failures = response.failures();
        if (!failures.isEmpty()) {
            String start = headline + Neighbours.notes(response) + "\n\n";
            throw Failure.of(start + failures, start + response.failuresInBrief());
        }
        failOnMistakes(response);
        printNewWarnings(response);
    }

    private static List<Result> results(Response response) {
        List<Result> results = new ArrayList<>();
        for (int index = 0; index < response.sets().size(); index++) {
            if (response.sets().get(index).get("verdict").text().equals("inconclusive")) {
                throw Failure.of("heapsets cannot tell.\n\n" + response.text(index));
            }
            results.add(new Result(response, index));
        }
        return results;
    }

    /**
     * Fails if a field, constant or generation matches nothing, if a value has the wrong type, or if a class name looks
     * misspelt.
     *
     * <p>A class that is neither loaded nor on the class path may have belonged to a child class loader that was
     * unloaded, which is no mistake. So its name counts as misspelt only if a loaded class has a similar name, or if
     * its package is on the class path.
     */
    private static void failOnMistakes(Response response) {
        List<Diagnostic> mistakes = response.mistakes();
        if (!mistakes.isEmpty()) {
            throw Failure.of(mistakes.get(0).asSentence() + " So the set may miss a leak. "
                    + "Correct it, or write <set warnings=\"false\" ...>.");
        }
        for (Diagnostic unmatched : response.unmatchedClasses().values()) {
            String pattern = unmatched.subject();
            String samePackage = pattern.substring(0, pattern.lastIndexOf('.') + 1) + "*";
            if (!exists(pattern) && (unmatched.suggestion() != null || exists(samePackage))) {
                throw Failure.of(ClassPath.missingClassMessage(unmatched));
            }
        }
    }

    private static void printNewWarnings(Response response) {
        for (Diagnostic warning : response.warnings()) {
            boolean isOnlyNotLoaded = warning.isUnmatchedClass() && exists(warning.subject());
            if (!isOnlyNotLoaded && PRINTED_WARNINGS.add(warning.toString())) {
                System.err.println("heapsets: warning: " + warning);
            }
        }
    }

    private static boolean exists(String pattern) {
        if (!CLASS_EXISTS.containsKey(pattern)) {
            CLASS_EXISTS.put(pattern, ClassPath.ofThisThread().has(pattern));
        }
        return CLASS_EXISTS.get(pattern);
    }
}
