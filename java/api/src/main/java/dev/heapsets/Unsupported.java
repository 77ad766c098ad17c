package dev.heapsets;

import dev.heapsets.internal.Library;

/** Ends a test that cannot be judged, since there is no usable library. */
final class Unsupported {
    /** The prefix of each framework's classes, and the exception that it takes for a skipped test. */
    private static final String[][] FRAMEWORKS = {
        {"org.junit.jupiter.", "org.opentest4j.TestAbortedException"},
        {"org.junit.runners.", "org.junit.AssumptionViolatedException"},
        {"org.testng.", "org.testng.SkipException"},
        {"org.junit.platform.", "org.opentest4j.TestAbortedException"},
    };

    private Unsupported() {}

    /** Throws what skips the test, if the user has asked for that, and otherwise returns the failure to throw. */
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
