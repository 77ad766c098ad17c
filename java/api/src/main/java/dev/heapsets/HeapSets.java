package dev.heapsets;

import dev.heapsets.internal.Skipping;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Queries and assertions about the heap of this JVM. A test needs no {@code System.gc()}, no sleep and no JVM flag.
 *
 * <p>A set given as a string is XML if it starts with {@code <}, and otherwise the name of a set file or of a
 * predefined set. A name that starts with {@code classpath:} is that of a file on the class path. A set that cannot be
 * parsed or found gives an {@link IllegalArgumentException}.
 *
 * <p>Assertions count strongly reachable members only, unless the set names another scope. They fail with an
 * {@link AssertionError} that shows the paths from the GC roots. They also fail if a field, an enum constant or a
 * generation in the set matches nothing, or if a class name looks misspelt.
 *
 * <p>Every method throws an {@link AssertionError} when the result is inconclusive, or when there is no usable native
 * library. In the second case, {@code -Dheapsets.unsupported=skip} skips the test instead. With
 * {@code -Dheapsets.skip}, every check skips its test.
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
        List<Result> results = Checks.results(Request.dump().sets(sets));
        Map<String, Result> byName = new LinkedHashMap<>();
        for (Result result : results) {
            byName.put(result.name(), result);
        }
        return byName;
    }

    /**
     * Closes the JVM's current generation, and opens one named {@code #N: description}. The first call decides for
     * which classes the ages of objects are tracked. These are the classes named in the agent's options, or else all
     * classes. Tracking all classes is refused on a heap of more than 20 million objects,
     * or two million where the direct walker cannot run.
     *
     * @param description what the program does next
     */
    public static void advanceGeneration(String description) {
        advanceGeneration(description, new String[0]);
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
        sendUnlessSkipped(request);
    }

    /** Forgets the JVM's generations, and frees the memory that they took. */
    public static void resetGenerations() {
        sendUnlessSkipped(new Request().command("generation-reset"));
    }

    /**
     * Asserts that no strong path leads to an object.
     *
     * @param reference refers to the object; the test itself must no longer hold it in a variable
     */
    public static void assertCollectable(WeakReference<?> reference) {
        Checks.assertBudgets("The object cannot be collected.", Request.dump().subjects(reference));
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
        Checks.assertBudgets("Some objects cannot be collected.",
                Request.dump().subjects(references.toArray(new Reference<?>[0])));
    }

    /**
     * Asserts that sets have no member, whatever budgets they declare.
     *
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertEmpty(String sets) {
        Checks.assertBudgets(NOT_EMPTY, Request.dump().sets(sets).budget("max_objects", 0));
    }

    /**
     * Asserts that a set has no member.
     *
     * @param set the set
     */
    public static void assertEmpty(HeapSet set) {
        Checks.assertBudgets(NOT_EMPTY, Request.dump().sets(set).budget("max_objects", 0));
    }

    /**
     * Asserts a limit on the number of members.
     *
     * @param objects the most that each set may have
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertObjectsAtMost(long objects, String sets) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(sets).budget("max_objects", objects));
    }

    /**
     * Asserts a limit on the number of members.
     *
     * @param objects the most that the set may have
     * @param set the set
     */
    public static void assertObjectsAtMost(long objects, HeapSet set) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(set).budget("max_objects", objects));
    }

    /**
     * Asserts a limit on the members' shallow size.
     *
     * @param bytes the most that each set may take
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertBytesAtMost(long bytes, String sets) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(sets).budget("max_bytes", bytes));
    }

    /**
     * Asserts a limit on the members' shallow size.
     *
     * @param bytes the most that the set may take
     * @param set the set
     */
    public static void assertBytesAtMost(long bytes, HeapSet set) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(set).budget("max_bytes", bytes));
    }

    /**
     * Asserts a limit on the members' retained size.
     *
     * @param bytes the most that each set may retain
     * @param sets XML, or the name of a file or a predefined set
     */
    public static void assertRetainedBytesAtMost(long bytes, String sets) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(sets).budget("max_retained_bytes", bytes));
    }

    /**
     * Asserts a limit on the members' retained size.
     *
     * @param bytes the most that the set may retain
     * @param set the set
     */
    public static void assertRetainedBytesAtMost(long bytes, HeapSet set) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(set).budget("max_retained_bytes", bytes));
    }

    /**
     * Asserts the budgets that sets declare.
     *
     * @param sets XML, or the name of a file or a predefined set, with at least one budget
     */
    public static void assertWithinBudgets(String sets) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(sets));
    }

    /**
     * Asserts the budgets that a set file declares.
     *
     * @param file a set file with at least one budget
     */
    public static void assertWithinBudgets(Path file) {
        Checks.assertBudgets(OVER_BUDGET, Request.dump().sets(file));
    }

    /**
     * Measures an object.
     *
     * @param object the object
     * @return its retained size: the bytes of the object and of all objects that only it keeps alive
     */
    public static long retainedBytes(Object object) {
        Objects.requireNonNull(object, "the object is null");
        long bytes = only(Request.dump().option("paths", "0").subjects(new WeakReference<>(object))).retainedBytes();
        // Without this, JIT-compiled code could drop its reference before the object is measured.
        Request.keepAlive(object);
        return bytes;
    }

    /**
     * Asserts that repeating a scenario does not make the heap grow. Objects that it makes once, replaces, evicts from
     * a bounded cache or holds weakly are not growth.
     *
     * <p>After 3 runs to warm up, the scenario runs 40 times if nothing grows, and at most 320 times. That finds a leak
     * which happens at least once in every 20 runs, and passes a cache that is full after 200.
     *
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(Runnable scenario) {
        assertNoGrowth(GrowthCheck.MAX_RUNS, scenario);
    }

    /**
     * Like {@link #assertNoGrowth(Runnable)}, with another limit. All its numbers of runs change in proportion.
     *
     * @param maxRuns the most runs after the warm-up, at least 32; the default is 320
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(int maxRuns, Runnable scenario) {
        assertNoGrowth(HeapSet.strongReachable(), GrowthCheck.WARM_UPS, maxRuns, scenario);
    }

    /**
     * Like {@link #assertNoGrowth(Runnable)}, for a part of the heap.
     *
     * @param set the objects to look at
     * @param warmUps how often the scenario runs before the first capture
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(HeapSet set, int warmUps, Runnable scenario) {
        assertNoGrowth(set, warmUps, GrowthCheck.MAX_RUNS, scenario);
    }

    /**
     * Like {@link #assertNoGrowth(int, Runnable)}, for a part of the heap.
     *
     * @param set the objects to look at
     * @param warmUps how often the scenario runs before the first capture
     * @param maxRuns the most runs after the warm-up, at least 32; the default is 320
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowth(HeapSet set, int warmUps, int maxRuns, Runnable scenario) {
        GrowthCheck.check(set, warmUps, maxRuns, scenario, false);
    }

    /**
     * Like {@link #assertNoGrowth(Runnable)}, and a failure also says where the growing objects were made. For that,
     * the scenario runs an eighth more often, and much more slowly in those runs. It needs JDK 11 or later.
     *
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowthWithAllocations(Runnable scenario) {
        assertNoGrowthWithAllocations(HeapSet.strongReachable(), GrowthCheck.WARM_UPS, scenario);
    }

    /**
     * Like {@link #assertNoGrowthWithAllocations(Runnable)}, for a part of the heap.
     *
     * @param set the objects to look at
     * @param warmUps how often the scenario runs before the first capture
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowthWithAllocations(HeapSet set, int warmUps, Runnable scenario) {
        assertNoGrowthWithAllocations(set, warmUps, GrowthCheck.MAX_RUNS, scenario);
    }

    /**
     * Like {@link #assertNoGrowthWithAllocations(HeapSet, int, Runnable)}, with another limit.
     *
     * @param set the objects to look at
     * @param warmUps how often the scenario runs before the first capture
     * @param maxRuns the most runs after the warm-up, at least 32; the default is 320
     * @param scenario should end in the state that it began in
     */
    public static void assertNoGrowthWithAllocations(HeapSet set, int warmUps, int maxRuns, Runnable scenario) {
        GrowthCheck.check(set, warmUps, maxRuns, scenario, true);
    }

    private static void sendUnlessSkipped(Request request) {
        if (!Skipping.isRequested()) {
            request.send();
        }
    }

    private static Result only(Request request) {
        List<Result> results = Checks.results(request);
        if (results.size() != 1) {
            throw new IllegalArgumentException("there are " + results.size() + " sets, not one; use evaluateAll");
        }
        return results.get(0);
    }
}
