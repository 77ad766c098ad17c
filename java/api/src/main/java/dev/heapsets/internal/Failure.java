package dev.heapsets.internal;

import dev.heapsets.HeapAssertionError;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Makes the error that fails a test. A long report goes to a file, and the error has it in brief. */
public final class Failure {
    /** The system property that names the folder for those files. */
    public static final String FOLDER_PROPERTY = "heapsets.reports";
    /** The start of their names. */
    static final String FILE_PREFIX = "failure-";

    private Failure() {}

    /** For a message of a few lines. */
    public static AssertionError of(String message) {
        return new HeapAssertionError(Console.printable(message));
    }

    /** For a report in both of its forms. */
    public static AssertionError of(String full, String brief) {
        if (Console.fits(full)) {
            return of(full);
        }
        try {
            Path file = Files.createTempFile(Files.createDirectories(folder()), FILE_PREFIX, ".txt");
            Files.write(file, (full + "\n").getBytes(StandardCharsets.UTF_8));
            // A temporary file starts out private, but a CI server may collect reports as another user.
            file.toFile().setReadable(true, false);
            return of(brief + "\n\nThe full report is in " + file.toAbsolutePath());
        } catch (IOException e) {
            return of(full + "\n\nThis report cannot be written to a file: " + e);
        }
    }

    /** Without a plugin, the build folder of Maven or Gradle is used if the working folder has one. */
    private static Path folder() {
        String chosen = System.getProperty(FOLDER_PROPERTY);
        if (chosen != null) {
            return Paths.get(chosen);
        } else if (Files.isDirectory(Paths.get("target"))) {
            return Paths.get("target", "heapsets");
        } else if (Files.isDirectory(Paths.get("build"))) {
            return Paths.get("build", "reports", "heapsets");
        }
        return Paths.get(System.getProperty("java.io.tmpdir"));
    }
}
