package dev.heapsets.internal;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.function.Consumer;

/** The native library that the jar carries for this platform, under {@code native/PLATFORM/}. */
public final class Library {
    /** The name must not change, because the library uses it to find other copies of itself in the process. */
    public static final String FILE_NAME = System.mapLibraryName("heapsets");

    private static final String PLATFORM = Platform.ofThisJvm();
    private static final String TEMPORARY_PREFIX = "heapsets-jar-";
    /** Another JVM may be about to load a copy that is younger than this. */
    private static final long LOADING_MILLIS = 60_000;

    private Library() {}

    /** Whether the jar has a library for this platform. */
    public static boolean isBundled() {
        return Library.class.getResource(resource()) != null;
    }

    /** Returns the message for a platform that has no library. */
    public static String missing() {
        return "heapsets has no library for " + PLATFORM + ".";
    }

    /** Whether memory tests are skipped, and not failed, when there is no usable library. */
    public static boolean skipsUnsupported() {
        return "skip".equals(System.getProperty("heapsets.unsupported"));
    }

    /**
     * Copies the library into a folder. An older copy is replaced by a new file and not overwritten, because a running
     * process may have it mapped.
     */
    public static Path extract(Path folder) throws IOException {
        Path file = folder.resolve(FILE_NAME);
        try (InputStream content = Library.class.getResourceAsStream(resource())) {
            Files.copy(content, file, StandardCopyOption.REPLACE_EXISTING);
        }
        return file;
    }

    /**
     * Has {@code load} load a temporary copy. Windows does not let a library be removed while it is loaded, so there
     * the copy stays until a later JVM removes it.
     */
    public static void withTemporaryCopy(Consumer<Path> load) throws IOException {
        Path folder = Files.createTempDirectory(TEMPORARY_PREFIX).toAbsolutePath();
        try {
            load.accept(extract(folder));
        } finally {
            if (!remove(folder.toFile())) {
                removeOldCopies(folder.getParent().toFile());
            }
        }
    }

    private static void removeOldCopies(File parent) {
        long limit = System.currentTimeMillis() - LOADING_MILLIS;
        File[] old = parent.listFiles(it -> it.getName().startsWith(TEMPORARY_PREFIX) && it.lastModified() < limit);
        if (old != null) {
            Arrays.stream(old).forEach(Library::remove);
        }
    }

    private static boolean remove(File folder) {
        new File(folder, FILE_NAME).delete();
        return folder.delete();
    }

    private static String resource() {
        return "/native/" + PLATFORM + "/" + FILE_NAME;
    }
}
