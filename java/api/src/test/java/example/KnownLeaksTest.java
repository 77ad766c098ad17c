package example;

import static dev.heapsets.HeapSets.assertCollectable;
import static dev.heapsets.HeapSets.assertEmpty;
import static dev.heapsets.HeapSets.evaluate;
import static example.Failures.fails;
import static example.Failures.refuses;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import dev.heapsets.junit.NoLeaks;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The class path of these tests has a heapsets-known-leaks.xml. */
class KnownLeaksTest {
    static final List<Object> ACCEPTED = new ArrayList<>();
    private static final String SESSIONS = "classpath:example/sessions.xml";

    @AfterEach
    void forget() {
        ACCEPTED.clear();
        Session.REGISTRY.clear();
    }

    @Test
    void everyCheckAppliesThem() {
        assertCollectable(accept());
        assertEmpty(SESSIONS);
        NoLeaksTest.check("accepted", Watched.class);
        assertEquals(Collections.emptyList(), evaluate(SESSIONS).warnings());
    }

    @Test
    void aLeakBesideThemFailsAndTheyAreListed() {
        accept();
        Session.leak(0);
        String message = fails(() -> assertEmpty(SESSIONS), "sessions: 2 objects", "found 1; 1 ignored",
                "example.KnownLeaksTest.ACCEPTED: accepted for now", "static REGISTRY");
        assertFalse(message.contains("OfAnotherModule"), message);
    }

    @Test
    void aMissingSetFileIsNamed() {
        refuses(() -> assertEmpty("classpath:missing.xml"), "no set file missing.xml");
    }

    @Test
    void allFilesApplyInAnyEncoding(@TempDir Path folder) throws IOException {
        Session.leak(0);
        String rules = "<sets>\r\n<ignore class='example.Session' field='REGISTRY' reason='d\u00e9j\u00e0 vu'/></sets>";
        withSecondFile(folder, rules.getBytes(StandardCharsets.UTF_16), () -> {
            accept();
            assertEmpty(SESSIONS);
        });
    }

    @Test
    void aMistakeInOneIsNamedWithItsLine(@TempDir Path folder) throws IOException {
        withSecondFile(folder, "<sets>\n<ignor/></sets>".getBytes(StandardCharsets.UTF_8),
                () -> refuses(() -> assertEmpty(SESSIONS), "heapsets-known-leaks.xml:2", "did you mean `ignore`"));
    }

    private static void withSecondFile(Path folder, byte[] content, Runnable test) throws IOException {
        Files.write(folder.resolve("heapsets-known-leaks.xml"), content);
        ClassLoader usual = Thread.currentThread().getContextClassLoader();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()}, usual)) {
            Thread.currentThread().setContextClassLoader(loader);
            test.run();
        } finally {
            Thread.currentThread().setContextClassLoader(usual);
        }
    }

    private static WeakReference<Object> accept() {
        ACCEPTED.add(new Session());
        return new WeakReference<>(ACCEPTED.get(ACCEPTED.size() - 1));
    }

    @NoLeaks(sets = SESSIONS)
    static class Watched {
        @Test
        void accepted() {
            accept();
        }
    }
}
