package dev.heapsets.internal;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** The native library that the jar carries for this platform, under {@code native/OS-ARCH-LIBC/}. */
public final class Library {
    /** The name must not change, because the library uses it to find other copies of itself in the process. */
    public static final String FILE_NAME = "libheapsets.so";

    private Library() {}

    /** Whether the jar has a library for this platform. */
    public static boolean isBundled() {
        return Library.class.getResource(resource()) != null;
    }

    /** Returns the message for a platform that has no library. */
    public static String missing() {
        return "heapsets has no library for " + platform() + ".";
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

    private static String resource() {
        return "/native/" + platform() + "/" + FILE_NAME;
    }

    private static String platform() {
        String os = System.getProperty("os.name").toLowerCase(Locale.ROOT).replace(" ", "");
        String arch = System.getProperty("os.arch").replace("amd64", "x86_64");
        return os + "-" + arch + (os.equals("linux") ? "-" + libc() : "");
    }

    /** Returns the C library that this process uses. A machine may have both glibc and musl. */
    private static String libc() {
        try {
            String maps = new String(Files.readAllBytes(Paths.get("/proc/self/maps")), StandardCharsets.ISO_8859_1);
            return maps.contains("/ld-musl-") ? "musl" : "glibc";
        } catch (IOException noProc) {
            return "glibc";
        }
    }
}
