package dev.heapsets.internal;

import dev.heapsets.Watch;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The watch of a test whose instance is being made. A framework does not say for which test it makes an instance, so
 * the watch has the sets of all tests in the class. It makes the instance and runs the test on the same thread.
 */
public final class PendingWatch {
    private static final Map<Thread, PendingWatch> BY_THREAD = new ConcurrentHashMap<>();

    private final Declarations declarations;
    private final Watch watch;

    private PendingWatch(Declarations declarations) {
        this.declarations = declarations;
        watch = declarations.startWatch();
    }

    /** Starts one for this thread, in place of any other. */
    public static void start(Declarations declarations) {
        close();
        try {
            BY_THREAD.put(Thread.currentThread(), withoutMistakes(declarations));
        } catch (RuntimeException | AssertionError e) {
            // The test starts a watch of its own, and so meets and reports the same problem.
            close();
        }
    }

    /** Whether this thread has one. */
    public static boolean exists() {
        return BY_THREAD.containsKey(Thread.currentThread());
    }

    /** Tells this thread's watch, if there is one, that the constructor has ended. */
    public static void beginSetUp() {
        if (exists()) {
            BY_THREAD.get(Thread.currentThread()).watch.beginSetUp();
        }
    }

    /** Takes over the watch of another thread, if that has one. A timeout can move a test to a thread of its own. */
    public static void takeOverFrom(Thread other) {
        PendingWatch pending = BY_THREAD.remove(other);
        if (pending != null) {
            BY_THREAD.put(Thread.currentThread(), pending);
        }
    }

    /** Closes this thread's watch. One is left over if a test is disabled or its constructor throws. */
    public static void close() {
        if (exists()) {
            BY_THREAD.remove(Thread.currentThread()).watch.close();
        }
    }

    /** Returns this thread's watch with just these sets, or null if it has none that covers them. */
    static Watch take(Declarations wanted) {
        if (!exists() || !BY_THREAD.get(Thread.currentThread()).declarations.covers(wanted)) {
            return null;
        }
        Watch watch = BY_THREAD.remove(Thread.currentThread()).watch;
        watch.retain(wanted.sets());
        return watch;
    }

    /** A mistake in the annotation of one test must not keep the others from being watched. */
    private static PendingWatch withoutMistakes(Declarations declarations) {
        try {
            return new PendingWatch(declarations);
        } catch (IllegalArgumentException mistake) {
            declarations.dropMistakes();
            return new PendingWatch(declarations);
        }
    }
}
