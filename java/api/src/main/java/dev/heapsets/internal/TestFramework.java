package dev.heapsets.internal;

/** The test frameworks, as they show in a stack trace. */
public enum TestFramework {
    JUPITER("org.junit.jupiter.", "org.opentest4j.TestAbortedException"),
    PLATFORM("org.junit.platform.", "org.opentest4j.TestAbortedException"),
    JUNIT_4("org.junit.", "org.junit.AssumptionViolatedException"),
    TESTNG("org.testng.", "org.testng.SkipException");

    private final String classPrefix;
    private final String skipException;

    TestFramework(String classPrefix, String skipException) {
        this.classPrefix = classPrefix;
        this.skipException = skipException;
    }

    /** Returns the framework whose code a frame runs, or null. */
    public static TestFramework of(StackTraceElement frame) {
        for (TestFramework framework : values()) {
            if (frame.getClassName().startsWith(framework.classPrefix)) {
                return framework;
            }
        }
        return null;
    }

    /** Whether a framework has called a test on this stack, which it does by reflection. */
    static boolean isInTest(StackTraceElement[] stack) {
        for (int depth = 1; depth < stack.length; depth++) {
            if (of(stack[depth]) != null && stack[depth - 1].getClassName().equals("java.lang.reflect.Method")) {
                return true;
            }
        }
        return false;
    }

    /** Returns the exception that makes this framework report a test as skipped. */
    RuntimeException skip(String reason) {
        try {
            Class<?> type = Class.forName(skipException, true, Thread.currentThread().getContextClassLoader());
            return (RuntimeException) type.getConstructor(String.class).newInstance(reason);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(reason + " The test cannot be skipped.", e);
        }
    }
}
