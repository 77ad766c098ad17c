package example;

import static dev.heapsets.HeapSet.objects;
import static dev.heapsets.HeapSets.assertEmpty;
import static example.Failures.fails;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.AbstractMap.SimpleEntry;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LongFailureTest {
    @AfterEach
    void forget() {
        Session.REGISTRY.clear();
        System.clearProperty("heapsets.reports");
    }

    @Test
    void itIsShownInBriefAndInFullInAFile(@TempDir Path folder) throws IOException {
        System.setProperty("heapsets.reports", folder.toString());
        leakInFiveWays();
        String message = fails(() -> assertEmpty(objects(Session.class)), "5 objects", "static REGISTRY", "more path");
        assertTrue(message.split("\n").length <= 30, message);
        Path file = Paths.get(message.substring(message.indexOf("The full report is in ")).substring(22));
        List<String> full = Files.readAllLines(file);
        assertEquals(folder, file.getParent());
        assertEquals(5, full.stream().filter(line -> line.contains("signature")).count(), full.toString());
    }

    private static void leakInFiveWays() {
        Session.leak(Optional.of(new Session()));
        Session.leak(new AtomicReference<>(new Session()));
        Session.leak(Optional.of(new AtomicReference<>(new Session())));
        Session.leak(new AtomicReference<>(Optional.of(new Session())));
        Session.leak(new SimpleEntry<>("", Optional.of(new Session())));
    }
}
