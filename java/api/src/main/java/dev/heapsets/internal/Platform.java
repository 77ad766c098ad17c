package dev.heapsets.internal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Locale;

/** Names the platform of a JVM as the jar does, such as {@code linux-aarch64-musl} or {@code windows-x86_64}. */
final class Platform {
    private Platform() {}

    static String ofThisJvm() {
        return name(System.getProperty("os.name"), System.getProperty("os.arch"), ownMappings());
    }

    /** Takes the files that the process has mapped, because a Linux machine may have both glibc and musl. */
    static String name(String osName, String osArch, String mappings) {
        String os = osName.toLowerCase(Locale.ROOT).replace(" ", "");
        String processor = osArch.replace("amd64", "x86_64").replace("arm64", "aarch64");
        if (os.equals("linux")) {
            // Alpine has musl under the first name, and other systems under the second.
            boolean hasMusl = mappings.contains("/ld-musl-") || mappings.contains("/libc.so\n");
            // A JVM for glibc on Alpine can have both.
            boolean hasGlibc = mappings.contains("/libc.so.6") || mappings.contains("/libc-2.");
            return "linux-" + processor + (hasMusl && !hasGlibc ? "-musl" : "-glibc");
        }
        return (os.startsWith("windows") ? "windows" : os.startsWith("macos") ? "macos" : os) + "-" + processor;
    }

    private static String ownMappings() {
        try {
            return new String(Files.readAllBytes(Paths.get("/proc/self/maps")), StandardCharsets.ISO_8859_1);
        } catch (IOException notLinux) {
            return "";
        }
    }
}
