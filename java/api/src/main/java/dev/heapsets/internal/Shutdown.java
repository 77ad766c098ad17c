package dev.heapsets.internal;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Runs an action when the JVM begins to shut down, before any hook of the application.
 *
 * <p>Those hooks start together, in no order. But the JDK starts them from one slot of a private table in
 * {@code java.lang.Shutdown}, and the action is put in front of what that slot holds.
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
    public static void runFirst(Runnable action, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException {
        // Its initializer fills the slot.
        Class.forName("java.lang.ApplicationShutdownHooks");
        Class<?> reader = new Isolation().define(Shutdown.class.getName() + "$Table");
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

    /** Only to the module of that one class, since tests must not gain an access that production lacks. */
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

    /** Reads the table. */
    public static final class Table implements Supplier<Object> {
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

    /** Gives a class a module of its own. */
    private static final class Isolation extends ClassLoader {
        Isolation() {
            super(null);
        }

        Class<?> define(String name) throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream in = Shutdown.class.getResourceAsStream("/" + name.replace('.', '/') + ".class")) {
                for (int next = in.read(); next >= 0; next = in.read()) {
                    bytes.write(next);
                }
            }
            return defineClass(name, bytes.toByteArray(), 0, bytes.size());
        }
    }
}
