package dev.heapsets;

import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Questions and assertions about the heap of this JVM. None needs a collection, a sleep or a JVM flag.
 *
 * <p>A set given as a string is XML if it starts with {@code <}, and otherwise the name of a set file or of a
 * predefined set. A set with a mistake in it gives an {@link IllegalArgumentException}.
 *
 * <p>Assertions count strongly reachable members only, unless the set names another scope. They fail with an
 * {@link AssertionError} that shows the paths from the roots. Every method here also throws that error when it cannot
 * tell, or when there is no usable library; in that last case {@code -Dheapsets.unsupported=skip} has the test skipped.
 */
public final class HeapSets {
    private static final String NOT_EMPTY = "The set is not empty.";
    private static final String OVER_BUDGET = "A memory budget is broken.";

    private HeapSets() {}

    /**
     * Evaluates one set.
     *
     * @param set XML, or the name of a file or a predefined set, with one reported set
     * @return its figures and paths
     */
    public static Result evaluate(String set) {
        return only(Request.dump().sets(set));
    }

    /**
     * Evaluates one set.
     *
     * @param file a set file with one reported set
     * @return its figures and paths
     */
    public static Result evaluate(Path file) {
        return only(Request.dump().sets(file));
    }

    /**
     * Evaluates one set.
     *
     * @param set the set
     * @return its figures and paths
     */
    public static Result evaluate(HeapSet set) {
        return only(Request.dump().sets(set));
    }

    /**
     * Evaluates one set, and fetches its objects.
     *
     * @param set XML, or the name of a file or a predefined set, with one reported set
     * @return a result that has {@link Result#members()}
     */
    public static Result evaluateWithMembers(String set) {
        return only(Request.dump().sets(set).withMembers());
    }

    /**
     * Evaluates one set, and fetches its objects.
     *
     * @param set the set
     * @return a result that has {@link Result#members()}
     */
    public static Result evaluateWithMembers(HeapSet set) {
        return only(Request.dump().sets(set).withMembers());
    }

    /**
     * Evaluates several sets on one capture of the heap.
     *
     * @param sets XML, or the name of a file or a predefined set
     * @return the results by name, in the order of the sets
     */
    public static Map<String, Result> evaluateAll(String sets) {
        List<Result> results = Judge.results(Request.dump().sets(sets));
        Map<String, Result> byName = new LinkedHashMap<>();
        for (Result result : results) {
            byName.put(result.name(), result);
        }
        return byName;
    }

    /**
     * Closes the JVM's current generation, and opens one named {@code #N: description}. The first call settles whose
     * ages are tracked: the classes that the agent's options ask for, or else all, which is refused on a heap of more
     * than two million objects.
     *
     * @param description what the program does next
     */
    public static void advanceGeneration(String description) {
        new Request().option("generation", description).send();
    }

    /**
     * Like {@link #advanceGeneration(String)}, and tracks the ages of some classes only, which costs far less.
     *
     * @param description what the program does next
     * @param classPatterns the classes to track; they cannot change until {@link #resetGenerations()}
     */
    public static void advanceGeneration(String description, String... classPatterns) {
        Request request = new Request().option("generation", description);
        for (String pattern : classPatterns) {
            request.option("generations", pattern);
        }
        request.send();
    }

    /** Forgets the JVM's generations, and frees the memory that they took. */
    public static void resetGenerations() {
        new Request().command("generation-reset").send();
    }

    /**
     * Asserts that no strong path leads to an object.
     *
     * @param reference refers to the object; no variable of the test may still do so
     */
    public static void assertCollectable(WeakReference<?> reference) {
        Judge.enforce("The object cannot be collected.", Request.dump().subjects(reference));
    }

    /**
     * Asserts that no strong path leads to any of some objects.
     *
     * @param references refer to the objects; at least one
     */
    public static void assertAllCollectable(Collection<? extends WeakReference<?>> references) {
        if (references.isEmpty()) {
            throw new IllegalArgumentException("there is no reference to check");
        }
        Judge.enforce("Some objects cannot be collected.",
                Request.dump().subjects(references.toArray(new Reference<?>[0])));
    }

    /**
     * Asserts that sets have no member, whatever budgets they declare.
     *
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertEmpty(String sets) {
        Judge.enforce(NOT_EMPTY, Request.dump().sets(sets).budget("max_objects", 0));
    }

    /**
     * Asserts that a set has no member.
     *
     * @param set the set
     */
    public static void assertEmpty(HeapSet set) {
        Judge.enforce(NOT_EMPTY, Request.dump().sets(set).budget("max_objects", 0));
    }

    /**
     * Asserts a limit on the number of members.
     *
     * @param objects the most that each set may have
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertObjectsAtMost(long objects, String sets) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(sets).budget("max_objects", objects));
    }

    /**
     * Asserts a limit on the number of members.
     *
     * @param objects the most that the set may have
     * @param set the set
     */
    public static void assertObjectsAtMost(long objects, HeapSet set) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(set).budget("max_objects", objects));
    }

    /**
     * Asserts a limit on the members' shallow size.
     *
     * @param bytes the most that each set may take
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertBytesAtMost(long bytes, String sets) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(sets).budget("max_bytes", bytes));
    }

    /**
     * Asserts a limit on the members' shallow size.
     *
     * @param bytes the most that the set may take
     * @param set the set
     */
    public static void assertBytesAtMost(long bytes, HeapSet set) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(set).budget("max_bytes", bytes));
    }

    /**
     * Asserts a limit on the size of the members and all that only they keep.
     *
     * @param bytes the most that each set may retain
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertRetainedBytesAtMost(long bytes, String sets) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(sets).budget("max_retained_bytes", bytes));
    }

    /**
     * Asserts a limit on the size of the members and all that only they keep.
     *
     * @param bytes the most that the set may retain
     * @param set the set
     */
    public static void assertRetainedBytesAtMost(long bytes, HeapSet set) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(set).budget("max_retained_bytes", bytes));
    }

    /**
     * Asserts the budgets that sets declare.
     *
     * @param sets XML, or the name of a file or a predefined set, with at least one budget
     */
    public static void assertWithinBudgets(String sets) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(sets));
    }

    /**
     * Asserts the budgets that a set file declares.
     *
     * @param file a set file with at least one budget
     */
    public static void assertWithinBudgets(Path file) {
        Judge.enforce(OVER_BUDGET, Request.dump().sets(file));
    }

    /**
     * Measures an object.
     *
     * @param object the object
     * @return the size of the object and all that only it keeps
     */
    public static long retainedBytes(Object object) {
        Objects.requireNonNull(object, "the object is null");
        long bytes = only(Request.dump().option("paths", "0").subjects(new WeakReference<>(object))).retainedBytes();
        // Compiled code would otherwise let go of the object before it is measured.
        Request.keepAlive(object);
        return bytes;
    }

    /**
     * Asserts that repeating a scenario does not make the heap grow on every round. What it allocates only once, or
     * replaces each time, passes. It runs 7 times, 13 if anything changes, and at most 216 to settle a doubt.
     *
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(Runnable scenario) {
        assertNoGrowth(HeapSet.strongReachable(), Growth.WARM_UPS, scenario);
    }

    /**
     * Like {@link #assertNoGrowth(Runnable)}, for a part of the heap.
     *
     * @param set the objects to look at
     * @param warmUps how often the scenario runs before the first count; enough to fill every bounded cache
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(HeapSet set, int warmUps, Runnable scenario) {
        Growth.check(set, warmUps, scenario);
    }

    private static Result only(Request request) {
        List<Result> results = Judge.results(request);
        if (results.size() != 1) {
            throw new IllegalArgumentException("there are " + results.size() + " sets, not one; use evaluateAll");
        }
        return results.get(0);
    }
}
