package dev.heapsets;

import dev.heapsets.internal.Library;

/** Fails or skips a test when there is no usable native library. */
final class Unsupported {
    /** For each test framework: the prefix of its class names, and the exception that skips a test. */
    private static final String[][] FRAMEWORKS = {
        {"org.junit.jupiter.", "org.opentest4j.TestAbortedException"},
        {"org.junit.runners.", "org.junit.AssumptionViolatedException"},
        {"org.testng.", "org.testng.SkipException"},
        {"org.junit.platform.", "org.opentest4j.TestAbortedException"},
    };

    private Unsupported() {}

    /** Skips the test by throwing, if the user has asked for that. Otherwise returns the failure to throw. */
    static AssertionError end(String problem) {
        if (!Library.skipsUnsupported()) {
            return new AssertionError(problem + " To skip such tests here, set -Dheapsets.unsupported=skip.");
        }
        for (StackTraceElement frame : new Throwable().getStackTrace()) {
            for (String[] framework : FRAMEWORKS) {
                if (frame.getClassName().startsWith(framework[0])) {
                    skip(framework[1], problem);
                }
            }
        }
        return new AssertionError(problem + " No JUnit or TestNG test runs on this thread, so none can be skipped.");
    }

    private static void skip(String exception, String problem) {
        try {
            Class<?> type = Class.forName(exception, true, Thread.currentThread().getContextClassLoader());
            throw (RuntimeException) type.getConstructor(String.class).newInstance(problem);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(problem + " The test cannot be skipped.", e);
        }
    }
}
