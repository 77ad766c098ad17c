package example;

import static example.Failures.says;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.heapsets.HeapSet;
import dev.heapsets.HeapSets;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

/** Each call here is to a fresh copy of the API, in a loader of its own. */
class LibraryTest {
    private static final URL[] API = {HeapSets.class.getProtectionDomain().getCodeSource().getLocation()};

    @AfterEach
    void forget() {
        System.clearProperty("heapsets.unsupported");
        Session.REGISTRY.clear();
    }

    @Test
    void copiesInSeveralLoadersShareOneAgent() throws Exception {
        HeapSets.advanceGeneration("first", "example.*");
        try (URLClassLoader loader = new URLClassLoader(API, null)) {
            loader.loadClass(HeapSets.class.getName()).getMethod("advanceGeneration", String.class)
                    .invoke(null, "second");
            Session.leak(0);
            HeapSet strong = HeapSet.objects(Session.class).and(HeapSet.strongReachable());
            assertEquals("[#3: second]", HeapSets.evaluate(strong).generations().keySet().toString());
        } finally {
            HeapSets.resetGenerations();
        }
    }

    @Test
    void withoutALibraryAnAssertionFails() throws IOException {
        Throwable failure = assertWithoutLibrary();
        assertInstanceOf(AssertionError.class, failure);
        says(failure, "has no library for ", "-agentpath", "-Dheapsets.unsupported=skip");
    }

    @Test
    void orItIsSkippedOnRequest() throws IOException {
        System.setProperty("heapsets.unsupported", "skip");
        assertEquals(TestAbortedException.class, assertWithoutLibrary().getClass());
    }

    private static Throwable assertWithoutLibrary() throws IOException {
        try (URLClassLoader loader = new URLClassLoader(API, null) {
            @Override
            public URL findResource(String name) {
                return name.startsWith("native/") ? null : super.findResource(name);
            }
        }) {
            return assertThrows(InvocationTargetException.class, () -> loader.loadClass(HeapSets.class.getName())
                    .getMethod("assertEmpty", String.class).invoke(null, "lostui")).getCause();
        }
    }
}
