package dev.heapsets;

import dev.heapsets.internal.ClassPath;
import dev.heapsets.internal.Diagnostic;
import dev.heapsets.internal.Response;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Turns the agent's answer into results, or into a failure. */
final class Judge {
    /** Whether a pattern names a class that could be loaded. */
    private static final Map<String, Boolean> EXISTING = new ConcurrentHashMap<>();
    private static final Set<String> PRINTED = ConcurrentHashMap.newKeySet();

    private Judge() {}

    /** Notes the name of a class that exists, even if it is unloaded later. */
    static void accept(String className) {
        EXISTING.put(className, true);
    }

    /** Figures from a capture that cannot tell are never handed out, since a test would take them for a pass. */
    static List<Result> results(Request request) {
        Response response = request.send();
        printNewWarnings(response);
        return results(response);
    }

    /** Like {@link #results(Request)}, and a misspelt class name fails. */
    static List<Result> checkedResults(Request request) {
        Response response = request.send();
        requireRealNames(response);
        printNewWarnings(response);
        return results(response);
    }

    /** Fails, under {@code headline}, unless every budget is kept. */
    static void enforce(String headline, Request request) {
        Response response = request.send();
        if (!response.hasBudget()) {
            throw new IllegalArgumentException("no set has a budget; add one: <set name=\"a\" max-objects=\"0\">");
        }
        String failures = response.failures();
        if (!failures.isEmpty()) {
            throw new AssertionError(headline + "\n\n" + failures);
        }
        requireRealNames(response);
        printNewWarnings(response);
    }

    private static List<Result> results(Response response) {
        List<Result> results = new ArrayList<>();
        for (int index = 0; index < response.sets().size(); index++) {
            if (response.sets().get(index).get("verdict").text().equals("inconclusive")) {
                throw new AssertionError("heapsets cannot tell.\n\n" + response.text(index));
            }
            results.add(new Result(response, index));
        }
        return results;
    }

    /**
     * A class that is neither loaded nor on the class path may be one of a child loader that has rightly gone. So its
     * name is taken for a mistake only if a loaded class has nearly that name, or if its package is on the class path.
     */
    private static void requireRealNames(Response response) {
        List<Diagnostic> mistakes = response.mistakes();
        if (!mistakes.isEmpty()) {
            throw new AssertionError(mistakes.get(0).asSentence() + " So the set may miss a leak. "
                    + "Correct it, or write <set warnings=\"false\" ...>.");
        }
        for (Diagnostic unmatched : response.unmatchedClasses().values()) {
            String pattern = unmatched.subject();
            String samePackage = pattern.substring(0, pattern.lastIndexOf('.') + 1) + "*";
            if (!exists(pattern) && (unmatched.suggestion() != null || exists(samePackage))) {
                throw new AssertionError(ClassPath.missingClassMessage(unmatched));
            }
        }
    }

    private static void printNewWarnings(Response response) {
        for (Diagnostic warning : response.warnings()) {
            boolean isOnlyNotLoaded = warning.isUnmatchedClass() && exists(warning.subject());
            if (!isOnlyNotLoaded && PRINTED.add(warning.toString())) {
                System.err.println("heapsets: warning: " + warning);
            }
        }
    }

    private static boolean exists(String pattern) {
        if (!EXISTING.containsKey(pattern)) {
            EXISTING.put(pattern, ClassPath.ofThisThread().has(pattern));
        }
        return EXISTING.get(pattern);
    }
}
