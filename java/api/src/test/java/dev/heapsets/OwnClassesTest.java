package dev.heapsets;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class OwnClassesTest {
    private static Object kept;

    @Test
    void theListIsExactlyTheJar() throws Exception {
        Path root = Paths.get(HeapSets.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (Stream<Path> files = Files.walk(root)) {
            Stream<String> classes = files.map(file -> root.relativize(file).toString().replace('\\', '/'))
                    .filter(name -> name.matches("[\\w/]+\\.class"))
                    .map(name -> name.replace(".class", "").replace('/', '.'));
            assertEquals(classes.sorted().collect(Collectors.toList()), Arrays.asList(OwnClasses.NAMES));
        }
    }

    @Test
    void aUsersClassInThisPackageCounts() {
        kept = new Object();
        WeakReference<Object> reference = new WeakReference<>(kept);
        assertThrows(AssertionError.class, () -> HeapSets.assertCollectable(reference));
    }
}
