package dev.heapsets.internal;

import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs an action when the JVM begins to shut down, before any shutdown hook of the application.
 *
 * <p>An ordinary hook would not do, because all hooks run at the same time. The JDK starts them from one slot of a
 * private table in {@code java.lang.Shutdown}. This class replaces the entry in that slot with one that runs the action
 * first, and then the original entry.
 */
public final class Shutdown implements Runnable {
    private static final int APPLICATION_SLOT = 1;

    private final Runnable action;
    private final Runnable hooks;

    private Shutdown(Runnable action, Runnable hooks) {
        this.action = action;
        this.hooks = hooks;
    }

    /** Must be called before the application starts. */
    public static void runFirst(Runnable action, Instrumentation instrumentation) throws ReflectiveOperationException {
        // This class's static initializer fills the slot.
        Class.forName("java.lang.ApplicationShutdownHooks");
        Class<?> reader = new IsolatedLoader().define(Shutdown.class.getName() + "$HookTableReader");
        openJavaLang(reader, instrumentation);
        Runnable[] table = (Runnable[]) ((Supplier<?>) reader.getConstructor().newInstance()).get();
        Runnable hooks = table[APPLICATION_SLOT];
        if (hooks == null || !hooks.getClass().getName().startsWith("java.lang.ApplicationShutdownHooks")) {
            throw new IllegalStateException("heapsets cannot run before the shutdown hooks, which are started by "
                    + hooks + "; is the heapsets plugin applied twice?");
        }
        table[APPLICATION_SLOT] = new Shutdown(action, hooks);
    }

    @Override
    public void run() {
        try {
            action.run();
        } finally {
            hooks.run();
        }
    }

    /**
     * Opens {@code java.lang} to the module of {@code to} only. Opening it to the whole class path would give the tests
     * an access that production code does not have.
     */
    private static void openJavaLang(Class<?> to, Instrumentation instrumentation) throws ReflectiveOperationException {
        if (System.getProperty("java.specification.version").startsWith("1.")) {
            return;
        }
        Method getModule = Class.class.getMethod("getModule");
        Method redefine = Instrumentation.class.getMethod(
                "redefineModule", getModule.getReturnType(), Set.class, Map.class, Map.class, Set.class, Map.class);
        Map<String, Set<Object>> opens =
                Collections.singletonMap("java.lang", Collections.singleton(getModule.invoke(to)));
        redefine.invoke(instrumentation, getModule.invoke(Object.class), Collections.emptySet(), Collections.emptyMap(),
                opens, Collections.emptySet(), Collections.emptyMap());
    }

    /** Reads the JDK's private table of shutdown hooks. */
    public static final class HookTableReader implements Supplier<Object> {
        @Override
        public Object get() {
            try {
                Field hooks = Class.forName("java.lang.Shutdown").getDeclaredField("hooks");
                hooks.setAccessible(true);
                return hooks.get(null);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException("heapsets does not know how this JVM starts its shutdown hooks", e);
            }
        }
    }

    /** Loads one class, so that it has an unnamed module of its own. */
    private static final class IsolatedLoader extends ClassLoader {
        IsolatedLoader() {
            super(null);
        }

        Class<?> define(String name) {
            byte[] bytes = ClassPathFile.bytes(Shutdown.class.getResource("/" + name.replace('.', '/') + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }
}
