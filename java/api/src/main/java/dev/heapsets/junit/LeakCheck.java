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
 * Carries out {@link NoLeaks}. A watch starts before the test instance is made, and is judged at the last call that
 * JUnit offers, when other extensions have cleaned up.
 */
final class LeakCheck
        implements InvocationInterceptor, BeforeEachCallback, AfterEachCallback, TestInstancePreDestroyCallback {
    private static final String JUNIT = "org.junit.*";

    /** Watches whose instance is made, but whose test has not begun. JUnit does both on one thread. */
    private static final Map<Thread, Early> EARLY = new ConcurrentHashMap<>();
    /** By the test's context. */
    private static final Map<ExtensionContext, Running> RUNNING = new ConcurrentHashMap<>();

    @Override
    public <T> T interceptTestClassConstructor(Invocation<T> invocation,
            ReflectiveInvocationContext<Constructor<T>> constructor, ExtensionContext context) throws Throwable {
        Class<?> type = constructor.getTargetClass();
        // Static fields belong to no one test.
        Class.forName(type.getName(), true, type.getClassLoader());
        boolean inner = type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
        if (!inner || !EARLY.containsKey(Thread.currentThread()) || !hasOwnInstance(context)) {
            dropEarly();
            if (hasOwnInstance(context)) {
                startEarly(context);
            }
        }
        return invocation.proceed();
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        try {
            Declarations declarations = Declarations.of(context);
            Early early = EARLY.get(Thread.currentThread());
            Watch watch;
            if (early != null && hasOwnInstance(context) && early.declarations.covers(declarations)) {
                watch = EARLY.remove(Thread.currentThread()).watch;
                watch.retain(declarations.sets());
            } else {
                watch = Watch.start(declarations.sets());
            }
            begin(context, new Running(watch));
        } finally {
            dropEarly();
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
        dropEarly();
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

    private static void startEarly(ExtensionContext context) {
        try {
            Declarations declarations = Declarations.ofAnyTestIn(context);
            EARLY.put(Thread.currentThread(), new Early(declarations, Watch.start(declarations.sets())));
        } catch (IllegalArgumentException | ExtensionConfigurationException | TestAbortedException | AssertionError e) {
            // The mistake may be another test's. If it is this one's, the start in beforeEach meets it again.
            dropEarly();
        }
    }

    /** A test that is disabled, or whose instance cannot be made, leaves its watch behind. */
    private static void dropEarly() {
        Early early = EARLY.remove(Thread.currentThread());
        if (early != null) {
            early.watch.close();
        }
    }

    private static synchronized void begin(ExtensionContext context, Running test) {
        for (Running other : RUNNING.values()) {
            if (other.thread != test.thread) {
                other.overlapped = true;
                test.overlapped = true;
            }
        }
        RUNNING.put(context, test);
    }

    private static void finish(ExtensionContext context) {
        Running test = RUNNING.remove(context);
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

    /** Besides the instances, the test's store and the extensions in its fields end with it. */
    private static void release(ExtensionContext context, Watch watch) {
        watch.release(context, JUNIT);
        for (Object instance : context.getRequiredTestInstances().getAllInstances()) {
            watch.release(instance, JUNIT);
            for (Object extension : AnnotationSupport.findAnnotatedFieldValues(instance, RegisterExtension.class)) {
                watch.release(extension, JUNIT);
            }
        }
    }

    private static final class Early {
        private final Declarations declarations;
        private final Watch watch;

        Early(Declarations declarations, Watch watch) {
            this.declarations = declarations;
            this.watch = watch;
        }
    }

    private static final class Running {
        private final Thread thread = Thread.currentThread();
        private final Watch watch;
        private volatile boolean overlapped;

        Running(Watch watch) {
            this.watch = watch;
        }
    }
}
