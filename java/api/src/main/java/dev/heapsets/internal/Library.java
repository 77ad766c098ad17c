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
    /** Copies of the library know each other by this name. */
    public static final String FILE_NAME = "libheapsets.so";

    private Library() {}

    /** Whether the jar has one. */
    public static boolean isBundled() {
        return Library.class.getResource(resource()) != null;
    }

    /** Says that it has none. */
    public static String missing() {
        return "heapsets has no library for " + platform() + ".";
    }

    /** Whether the user would rather skip memory tests than fail them, where there is no usable library. */
    public static boolean skipsUnsupported() {
        return "skip".equals(System.getProperty("heapsets.unsupported"));
    }

    /** Copies it into a folder, as a new file, so that a process that has an older one mapped is not harmed. */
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

    /** Asks this process, since a machine may have both. */
    private static String libc() {
        try {
            String maps = new String(Files.readAllBytes(Paths.get("/proc/self/maps")), StandardCharsets.ISO_8859_1);
            return maps.contains("/ld-musl-") ? "musl" : "glibc";
        } catch (IOException noProc) {
            return "glibc";
        }
    }
}
