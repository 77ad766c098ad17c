package dev.heapsets.testng;

import dev.heapsets.internal.Declarations;
import dev.heapsets.internal.Skipping;
import dev.heapsets.internal.WatchedTest;
import java.util.Arrays;
import java.util.Collections;
import org.testng.IConfigurationListener;
import org.testng.IInvokedMethod;
import org.testng.IInvokedMethodListener;
import org.testng.ITestNGMethod;
import org.testng.ITestResult;
import org.testng.SkipException;
import org.testng.annotations.AfterMethod;

/**
 * Makes {@link dev.heapsets.junit.NoLeaks} work under TestNG, which finds this listener by itself.
 *
 * <p>A test lasts from its first {@code @BeforeMethod} to its last {@code @AfterMethod}. TestNG reports the result
 * of a test before it runs an {@code @AfterMethod}. So if the class has one, a leak fails that method and not the test.
 */
public final class NoLeaksListener implements IInvokedMethodListener, IConfigurationListener {
    private static final String TESTNG = "org.testng.*";
    private static final ThreadLocal<Running> CURRENT = new ThreadLocal<>();

    /** TestNG calls this. */
    public NoLeaksListener() {}

    @Override
    public void beforeConfiguration(ITestResult configuration, ITestNGMethod test) {
        if (test != null && configuration.getMethod().isBeforeMethodConfiguration()) {
            begin(test);
        }
    }

    @Override
    public void beforeInvocation(IInvokedMethod method, ITestResult result) {
        if (method.isTestMethod()) {
            begin(method.getTestMethod());
        }
    }

    @Override
    public void afterInvocation(IInvokedMethod method, ITestResult result) {
        Running running = CURRENT.get();
        if (running == null) {
            return;
        }
        if (method.isTestMethod()) {
            running.hasRun = true;
            running.expectedException = result.getThrowable();
            running.afterMethodsLeft = Skipping.isRequested() ? 0 : countAfterMethods(running.method);
        } else if (isSureToFollow(method.getTestMethod(), running.method)) {
            running.afterMethodsLeft--;
        }
        if (result.getStatus() == ITestResult.FAILURE || result.getStatus() == ITestResult.SKIP) {
            end();
        } else if (running.hasRun && (running.afterMethodsLeft == 0 || running.problem != null)) {
            check(running, result);
        }
    }

    private static void begin(ITestNGMethod method) {
        Running earlier = CURRENT.get();
        if (earlier != null && earlier.method == method && !earlier.hasRun) {
            return;
        }
        end();
        Declarations declarations = new Declarations().addClass(method.getRealClass())
                .addClass(method.getInstance().getClass()).addMethod(method.getConstructorOrMethod().getMethod());
        if (!declarations.isEmpty()) {
            CURRENT.set(new Running(method, declarations));
        }
    }

    private static void check(Running running, ITestResult result) {
        try {
            if (running.problem != null) {
                fail(result, running.problem);
                return;
            }
            running.test.watch().release(running.method.getInstance(), TESTNG);
            running.test.watch().release(running.expectedException, TESTNG);
            running.test.check(running.method.getRealClass(), running.method.getMethodName());
        } catch (RuntimeException | AssertionError e) {
            fail(result, e);
        } finally {
            end();
        }
    }

    private static void fail(ITestResult result, Throwable cause) {
        result.setThrowable(cause);
        result.setStatus(cause instanceof SkipException ? ITestResult.SKIP : ITestResult.FAILURE);
    }

    private static void end() {
        Running running = CURRENT.get();
        CURRENT.remove();
        if (running != null && running.test != null) {
            running.test.close();
        }
    }

    private static long countAfterMethods(ITestNGMethod test) {
        return Arrays.stream(test.getTestClass().getAfterTestMethods()).filter(it -> isSureToFollow(it, test)).count();
    }

    /** Whether a method is an {@code @AfterMethod} that runs after each invocation of a test that has passed. */
    private static boolean isSureToFollow(ITestNGMethod method, ITestNGMethod test) {
        AfterMethod after = method.getConstructorOrMethod().getMethod().getAnnotation(AfterMethod.class);
        boolean mayRunAgain = test.isDataDriven() || test.getInvocationCount() > 1;
        return after != null && method.getEnabled() && !(after.lastTimeOnly() && mayRunAgain)
                && (after.onlyForGroups().length == 0
                || !Collections.disjoint(Arrays.asList(after.onlyForGroups()), Arrays.asList(test.getGroups())));
    }

    private static final class Running {
        private final ITestNGMethod method;
        private WatchedTest test;
        /** Why the watch could not start. An exception from a listener would end more than this test. */
        private Throwable problem;
        /** TestNG keeps it in the result of the test. It is null for most tests. */
        private Throwable expectedException;
        private boolean hasRun;
        private long afterMethodsLeft;

        Running(ITestNGMethod method, Declarations declarations) {
            this.method = method;
            try {
                test = WatchedTest.begin(declarations, false);
            } catch (RuntimeException | AssertionError e) {
                problem = e;
            }
        }
    }
}
