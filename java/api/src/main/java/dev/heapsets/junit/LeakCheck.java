package dev.heapsets.junit;

import dev.heapsets.Watch;
import dev.heapsets.internal.Declarations;
import dev.heapsets.internal.PendingWatch;
import dev.heapsets.internal.WatchedTest;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.TestInstance.Lifecycle;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestInstancePreDestroyCallback;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * The JUnit Jupiter extension behind {@link NoLeaks}. It starts a watch before the test instance is made. It checks the
 * watch in JUnit's last callback, after other extensions have cleaned up.
 */
final class LeakCheck
        implements InvocationInterceptor, BeforeEachCallback, AfterEachCallback, TestInstancePreDestroyCallback {
    private static final String JUNIT = "org.junit.*";

    /** The threads on which {@link BeforeConstruction} has just prepared for a constructor. */
    private static final Set<Thread> PREPARED = ConcurrentHashMap.newKeySet();
    /** The tests that have begun, by their context. */
    private static final Map<ExtensionContext, WatchedTest> RUNNING = new ConcurrentHashMap<>();

    /** Starts the watch for an instance that a constructor or a factory is about to make. */
    static void prepare(Class<?> type, ExtensionContext context) {
        PREPARED.add(Thread.currentThread());
        try {
            // Initialize the class before the watch starts, because its static fields belong to no single test.
            Class.forName(type.getName(), true, type.getClassLoader());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException(e);
        }
        if (!hasOwnInstance(context)) {
            PendingWatch.close();
        } else if (!isInner(type) || !PendingWatch.exists()) {
            PendingWatch.start(ofEnclosingClasses(context).addAnyTestIn(context.getRequiredTestClass()));
        }
    }

    @Override
    public <T> T interceptTestClassConstructor(Invocation<T> invocation,
            ReflectiveInvocationContext<Constructor<T>> constructor, ExtensionContext context) throws Throwable {
        // What an extension has made for the constructor's parameters is not the test's.
        if (!PREPARED.contains(Thread.currentThread()) || !constructor.getArguments().isEmpty()) {
            prepare(constructor.getTargetClass(), context);
        }
        PREPARED.remove(Thread.currentThread());
        T instance = invocation.proceed();
        PendingWatch.beginSetUp();
        return instance;
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        PREPARED.remove(Thread.currentThread());
        Declarations declarations = ofEnclosingClasses(context).addMethod(context.getRequiredTestMethod());
        RUNNING.put(context, WatchedTest.begin(declarations, hasOwnInstance(context)));
        RUNNING.get(context).watch().beginSetUp();
    }

    @Override
    public void interceptBeforeEachMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> method,
            ExtensionContext context) throws Throwable {
        afterSetUp(invocation, context);
    }

    @Override
    public void interceptTestMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> method,
            ExtensionContext context) throws Throwable {
        afterSetUp(invocation, context);
    }

    @Override
    public void interceptTestTemplateMethod(Invocation<Void> invocation, ReflectiveInvocationContext<Method> method,
            ExtensionContext context) throws Throwable {
        afterSetUp(invocation, context);
    }

    @Override
    public <T> T interceptTestFactoryMethod(Invocation<T> invocation, ReflectiveInvocationContext<Method> method,
            ExtensionContext context) throws Throwable {
        return afterSetUp(invocation, context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (!hasOwnInstance(context)) {
            finish(context);
        }
    }

    @Override
    public void preDestroyTestInstance(ExtensionContext context) {
        PendingWatch.close();
        finish(context);
    }

    /** Runs code of the test itself. The other extensions have prepared everything by then. */
    private static <T> T afterSetUp(Invocation<T> invocation, ExtensionContext context) throws Throwable {
        if (RUNNING.containsKey(context)) {
            RUNNING.get(context).watch().endSetUp();
        }
        return invocation.proceed();
    }

    private static boolean isInner(Class<?> type) {
        return type.isMemberClass() && !Modifier.isStatic(type.getModifiers());
    }

    private static boolean hasOwnInstance(ExtensionContext context) {
        for (ExtensionContext level = context; level != null; level = level.getParent().orElse(null)) {
            if (level.getTestInstanceLifecycle().isPresent()) {
                return level.getTestInstanceLifecycle().get() == Lifecycle.PER_METHOD;
            }
        }
        return true;
    }

    private static Declarations ofEnclosingClasses(ExtensionContext innermost) {
        Declarations found = new Declarations();
        for (ExtensionContext context = innermost; context != null; context = context.getParent().orElse(null)) {
            found.addClass(context.getTestClass().orElse(null));
        }
        return found;
    }

    private static void finish(ExtensionContext context) {
        try (WatchedTest test = RUNNING.remove(context)) {
            if (test != null && !context.getExecutionException().isPresent()) {
                release(context, test.watch());
                test.check(context.getRequiredTestClass(), context.getRequiredTestMethod().getName());
            }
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
}
