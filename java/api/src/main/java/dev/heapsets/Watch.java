package dev.heapsets;

import dev.heapsets.internal.KnownLeaks;
import dev.heapsets.internal.Skipping;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Checks that objects made after a certain point do not stay reachable. It does not affect the JVM's generations or
 * other watches. {@code @NoLeaks} is built on it, and it also suits a listener for another test framework.
 *
 * <p>Only one thread at a time may use a watch, but it sees the objects that all threads make.
 */
public final class Watch implements AutoCloseable {
    private static final HeapSet MADE_SINCE = HeapSet.generation("*: since the *");

    private final long timeline = Request.newTimeline();
    private final Set<String> sets = new LinkedHashSet<>();
    private final List<WeakReference<Object>> released = new ArrayList<>();
    private final Set<String> holders = new LinkedHashSet<>();
    private final String[] firstSets;
    private final boolean isOff = Skipping.isRequested();
    private final boolean wantsAllocations;
    private boolean isInSetUp;
    private boolean closed;

    private Watch(String[] firstSets, boolean wantsAllocations) {
        this.wantsAllocations = wantsAllocations;
        this.firstSets = firstSets.clone();
        sets.addAll(Arrays.asList(firstSets));
    }

    /**
     * Starts to watch a set.
     *
     * @param set the set
     * @return a watch, which must be closed
     */
    public static Watch start(HeapSet set) {
        return start(set.named());
    }

    /**
     * Starts to watch some sets.
     *
     * @param sets each is XML, or the name of a file or a predefined set; at least one
     * @return a watch, which must be closed
     */
    public static Watch start(String... sets) {
        return open(sets, false);
    }

    /**
     * Like {@link #start(HeapSet)}, and a failure also says where the survivors were made. Until the watch is closed,
     * every allocation in the JVM is slower. It needs JDK 11 or later.
     *
     * @param set the set
     * @return a watch, which must be closed
     */
    public static Watch startWithAllocations(HeapSet set) {
        return startWithAllocations(set.named());
    }

    /**
     * Like {@link #startWithAllocations(HeapSet)}, for some sets.
     *
     * @param sets each is XML, or the name of a file or a predefined set; at least one
     * @return a watch, which must be closed
     */
    public static Watch startWithAllocations(String... sets) {
        return open(sets, true);
    }

    /**
     * Ignores a framework's references to an object, such as those from a test runner to a test instance. Any other
     * reference still counts.
     *
     * @param object the object
     * @param classPatterns the classes whose instances and stack frames do not count as holding it
     */
    public void release(Object object, String... classPatterns) {
        released.add(new WeakReference<>(object));
        holders.addAll(Arrays.asList(classPatterns));
    }

    /**
     * Stops watching all but some sets.
     *
     * @param kept some of the sets that the watch started with; at least one
     */
    public void retain(String... kept) {
        List<String> wanted = Arrays.asList(kept);
        if (wanted.isEmpty() || !sets.containsAll(wanted)) {
            throw new IllegalArgumentException("name one or more of the watched sets: " + sets);
        }
        sets.retainAll(wanted);
    }

    /**
     * Says that a framework now prepares the test. Objects made until {@link #endSetUp()} count like any others, but a
     * rule for known leaks can tell them apart. Those for Spring do that for a context that many tests share.
     */
    public void beginSetUp() {
        if (!isInSetUp && !isOff && KnownLeaks.useGenerations()) {
            isInSetUp = true;
            advance("since the start of the set-up").send();
        }
    }

    /** Says that the test's own code runs from now on. */
    public void endSetUp() {
        if (isInSetUp) {
            isInSetUp = false;
            advance("since the end of the set-up").send();
        }
    }

    /** Asserts that no member made since the start is still strongly reachable, whatever budgets the sets declare. */
    public void assertNoSurvivors() {
        check("Objects made during the test outlive it.");
    }

    /**
     * Like {@link #assertNoSurvivors()}, with a name in the message.
     *
     * @param test the name of the test
     */
    public void assertNoSurvivors(String test) {
        check("Objects made during the test outlive it. The test is " + test + ".");
    }

    /** Frees the memory that the watch takes. */
    @Override
    public void close() {
        boolean wasOpen = !closed && !isOff;
        closed = true;
        if (wasOpen) {
            new Request().command("generation-reset").timeline(timeline).send();
        }
    }

    private static Watch open(String[] sets, boolean allocations) {
        if (sets.length == 0) {
            throw new IllegalArgumentException("there is no set to watch");
        }
        Watch watch = new Watch(sets, allocations);
        if (!watch.isOff) {
            watch.advance("since the start of the watch").send();
        }
        return watch;
    }

    private void check(String headline) {
        if (closed) {
            throw new IllegalStateException("the watch is closed");
        }
        Checks.assertBudgets(headline,
                withSets(Request.dump(), sets).released(released, holders).budget("max_objects", 0));
    }

    private Request advance(String generation) {
        return withSets(new Request().option("generation", generation), Arrays.asList(firstSets))
                .allocations(wantsAllocations);
    }

    private Request withSets(Request request, Collection<String> watched) {
        watched.forEach(request::sets);
        return request.within(MADE_SINCE).timeline(timeline);
    }
}
