package dev.heapsets.internal;

import java.util.concurrent.atomic.AtomicBoolean;

/** Skips a test, because the user has turned the checks off or because there is no usable native library. */
public final class Skipping {
    /** The system property that turns every check off. */
    public static final String PROPERTY = "heapsets.skip";
    /** What a test that is skipped in that way says. */
    public static final String UNCHECKED = "Not checked for memory leaks, because of -D" + PROPERTY + ".";

    private static final AtomicBoolean HAS_WARNED = new AtomicBoolean();

    private Skipping() {}

    /** Whether a value of the property, or null, turns the checks off. A bare {@code -D} flag gives an empty value. */
    public static boolean meansSkip(String value) {
        return value != null && (value.isEmpty() || Boolean.parseBoolean(value));
    }

    /** Whether the checks are turned off in this JVM. */
    public static boolean isRequested() {
        return meansSkip(System.getProperty(PROPERTY));
    }

    /** If the checks are turned off, skips the running test by throwing. Outside a test it returns true instead. */
    public static boolean endsCheck() {
        if (!isRequested()) {
            return false;
        }
        skipRunningTest(UNCHECKED);
        if (!HAS_WARNED.getAndSet(true)) {
            System.err.println("heapsets: warning: assertions check nothing, because of -D" + PROPERTY);
        }
        return true;
    }

    /** Skips the test by throwing, if the user has asked for that. Otherwise returns the failure to throw. */
    public static AssertionError withoutLibrary(String problem) {
        if (!Library.skipsUnsupported()) {
            return Failure.of(problem + " To skip such tests here, set -Dheapsets.unsupported=skip.");
        }
        skipRunningTest(problem);
        return Failure.of(problem + " No JUnit or TestNG test runs on this thread, so none can be skipped.");
    }

    /** Returns only if no test runs on this thread. */
    public static void skipRunningTest(String reason) {
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            TestFramework framework = TestFramework.of(frame);
            if (framework != null) {
                throw framework.skip(reason);
            }
        }
    }
}
