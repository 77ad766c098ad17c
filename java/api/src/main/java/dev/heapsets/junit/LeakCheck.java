package dev.heapsets.junit;

import dev.heapsets.Watch;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestInstancePreDestroyCallback;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.TestAbortedException;

/**
 * The JUnit extension behind {@link NoLeaks}. It starts a watch before the test instance is made. It checks the watch
 * in JUnit's last callback, after other extensions have cleaned up.
 */
final class LeakCheck
        implements InvocationInterceptor, BeforeEachCallback, AfterEachCallback, TestInstancePreDestroyCallback {
    private static final String JUNIT = "org.junit.*";

    /**
     * For each thread, the watch of a test whose instance exists but which has not begun yet. JUnit makes the instance
     * and runs the test on the same thread.
     */
    private static final Map<Thread, PendingWatch> PENDING = new ConcurrentHashMap<>();
    /** The tests that have begun, by their context. */
    private static final Map<ExtensionContext, RunningTest> RUNNING = new ConcurrentHashMap<>();

    @Override
    public <T> T interceptTestClassConstructor(Invocation<T> invocation,
            ReflectiveInvocationContext<Constructor<T>> constructor, ExtensionContext context) throws Throwable {
        Class<?> type = constructor.getTargetClass();
        // Initialize the class before the watch starts, because its static fields belong to no single test.
        Class.forName(type.getName(), true, type.getClassLoader());
        boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        if (!inner || !PENDING.containsKey(Thread.currentThread()) || !hasOwnInstance(context)) {
            closePending();
            if (hasOwnInstance(context)) {
                startPending(context);
            }
        }
        return invocation.proceed();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        try {
            Declarations declarations = Declarations.of(context);
            PendingWatch pending = PENDING.get(Thread.currentThread());
            Watch watch;
            if (pending != null && hasOwnInstance(context) && pending.declarations.covers(declarations)) {
                watch = PENDING.remove(Thread.currentThread()).watch;
                watch.retain(declarations.sets());
            } else {
                watch = declarations.startWatch();
            }
            begin(context, new RunningTest(watch));
        } finally {
            closePending();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (!hasOwnInstance(context)) {
            finish(context);
        }
    }

    @Override
    public void preDestroyTestInstance(ExtensionContext context) {
        closePending();
        finish(context);
    }

    private static boolean hasOwnInstance(ExtensionContext context) {
        for (ExtensionContext level = context; level != null; level = level.getParent().orElse(null)) {
            if (level.getTestInstanceLifecycle().isPresent()) {
                return level.getTestInstanceLifecycle().get() == Lifecycle.PER_METHOD;
            }
        }
        return true;
    }

    private static void startPending(ExtensionContext context) {
        try {
            Declarations declarations = Declarations.ofAnyTestIn(context);
            PENDING.put(Thread.currentThread(), new PendingWatch(declarations, declarations.startWatch()));
        } catch (IllegalArgumentException | ExtensionConfigurationException | TestAbortedException | AssertionError e) {
            // The mistake may be in another test's annotation. If it is in this test's, beforeEach will report it.
            closePending();
        }
    }

    /** Closes this thread's pending watch. One is left over if a test is disabled or its constructor throws. */
    private static void closePending() {
        PendingWatch pending = PENDING.remove(Thread.currentThread());
        if (pending != null) {
            pending.watch.close();
        }
    }

    private static synchronized void begin(ExtensionContext context, RunningTest test) {
        for (RunningTest other : RUNNING.values()) {
            if (other.thread != test.thread) {
                other.overlapped = true;
                test.overlapped = true;
            }
        }
        RUNNING.put(context, test);
    }

    private static void finish(ExtensionContext context) {
        RunningTest test = RUNNING.remove(context);
        if (test == null) {
            return;
        }
        try (Watch watch = test.watch) {
            if (context.getExecutionException().isPresent()) {
                return;
            }
            if (test.overlapped) {
                throw new ExtensionConfigurationException("@NoLeaks cannot tell which test made an object, since "
                        + "another such test ran at the same time. Run them one after another, or in separate JVMs.");
            }
            release(context, watch);
            watch.assertNoSurvivors();
        }
    }

    /**
     * Ignores JUnit's references to the objects that end with the test: its context and store, its instances, and the
     * extensions in their fields.
     */
    private static void release(ExtensionContext context, Watch watch) {
        watch.release(context, JUNIT);
        for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
            watch.release(instance, JUNIT);
            for (Object extension : AnnotationSupport.findAnnotatedFieldValues(instance, RegisterExtension.class)) {
                watch.release(extension, JUNIT);
            }
        }
    }

    private static final class PendingWatch {
        private final Declarations declarations;
        private final Watch watch;

        PendingWatch(Declarations declarations, Watch watch) {
            this.declarations = declarations;
            this.watch = watch;
        }
    }

    private static final class RunningTest {
        private final Thread thread = Thread.currentThread();
        private final Watch watch;
        private volatile boolean overlapped;

        RunningTest(Watch watch) {
            this.watch = watch;
        }
    }
}
