package dev.heapsets.junit;

import dev.heapsets.internal.ClassPathFile;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import org.junit.platform.launcher.TestExecutionListener;

/**
 * Keeps {@link NoLeaks} working before JUnit 5.9. It is public only because JUnit's launcher must make it.
 *
 * <p>The annotation names the extension {@code BeforeConstruction}, whose interface an older JUnit lacks, and JUnit has
 * no way to name an extension that is optional. The launcher makes its listeners before it reads any annotation. So
 * this one then defines an empty extension of that name.
 */
public final class OldJupiter implements TestExecutionListener {
    private static final String JUPITER = "org/junit/jupiter/api/extension/";
    /** The two names have the same length, so one can replace the other in a class file. */
    private static final String REAL = "junit/BeforeConstruction";
    private static final String EMPTY = "junit/EmptyTestExtension";

    static {
        if (has("Extension") && !has("TestInstancePreConstructCallback")) {
            byte[] empty = ClassPathFile.bytes(OldJupiter.class.getResource("/dev/heapsets/" + EMPTY + ".class"));
            String renamed = new String(empty, StandardCharsets.ISO_8859_1).replace(EMPTY, REAL);
            define(renamed.getBytes(StandardCharsets.ISO_8859_1));
        }
    }

    /** JUnit calls this. */
    public OldJupiter() {}

    private static boolean has(String type) {
        return OldJupiter.class.getClassLoader().getResource(JUPITER + type + ".class") != null;
    }

    private static void define(byte[] bytes) {
        try {
            if (System.getProperty("java.specification.version").startsWith("1.")) {
                Method define = ClassLoader.class
                        .getDeclaredMethod("defineClass", String.class, byte[].class, int.class, int.class);
                define.setAccessible(true);
                define.invoke(OldJupiter.class.getClassLoader(), null, bytes, 0, bytes.length);
            } else {
                MethodHandles.Lookup.class.getMethod("defineClass", byte[].class).invoke(MethodHandles.lookup(), bytes);
            }
        } catch (ReflectiveOperationException e) {
            System.err.println("heapsets: warning: @NoLeaks needs JUnit 5.9 or later here: " + e);
        }
    }
}
