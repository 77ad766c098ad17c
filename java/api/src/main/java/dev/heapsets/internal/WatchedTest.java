package dev.heapsets.internal;

import dev.heapsets.Watch;
import java.util.HashSet;
import java.util.Set;

/** A running test that has {@code @NoLeaks}, under any framework. */
public final class WatchedTest implements AutoCloseable {
    private static final Set<WatchedTest> RUNNING = new HashSet<>();

    private final Thread thread = Thread.currentThread();
    private final Watch watch;
    private volatile boolean overlapped;

    private WatchedTest(Watch watch) {
        this.watch = watch;
    }

    /** Begins a test. If it has an instance of its own, it goes on with the {@link PendingWatch}. */
    public static WatchedTest begin(Declarations declarations, boolean hasOwnInstance) {
        try {
            declarations.check();
            Watch pending = hasOwnInstance ? PendingWatch.take(declarations) : null;
            return register(new WatchedTest(pending == null ? declarations.startWatch() : pending));
        } finally {
            PendingWatch.close();
        }
    }

    /** The test's watch. */
    public Watch watch() {
        return watch;
    }

    /** Fails if the test has left objects behind. */
    public void check(Class<?> testClass, String method) {
        if (overlapped && !Skipping.isRequested()) {
            throw new IllegalStateException("@NoLeaks cannot tell which test made an object, since another such test "
                    + "ran at the same time. Run them one after another, or in separate JVMs.");
        }
        watch.assertNoSurvivors(testClass.getSimpleName() + "." + method);
    }

    @Override
    public void close() {
        synchronized (RUNNING) {
            RUNNING.remove(this);
        }
        watch.close();
    }

    private static WatchedTest register(WatchedTest test) {
        synchronized (RUNNING) {
            for (WatchedTest other : RUNNING) {
                if (other.thread != test.thread) {
                    other.overlapped = true;
                    test.overlapped = true;
                }
            }
            RUNNING.add(test);
        }
        return test;
    }
}
