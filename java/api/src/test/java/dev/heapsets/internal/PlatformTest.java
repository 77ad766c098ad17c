package dev.heapsets.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class PlatformTest {
    @Test
    void eachReleaseOfASystemHasTheSameName() {
        assertEquals("windows-x86_64", Platform.name("Windows 11", "amd64", ""));
        assertEquals("windows-x86_64", Platform.name("Windows Server 2022", "amd64", ""));
        assertEquals("macos-aarch64", Platform.name("Mac OS X", "aarch64", ""));
        assertEquals("macos-x86_64", Platform.name("Mac OS X", "x86_64", ""));
        assertEquals("freebsd-x86_64", Platform.name("FreeBSD", "amd64", ""));
    }

    @Test
    void theCLibraryIsTheOneThatTheProcessHasMapped() {
        assertEquals("linux-aarch64-musl", Platform.name("Linux", "aarch64", "/lib/ld-musl-aarch64.so.1\n"));
        assertEquals("linux-x86_64-musl", Platform.name("Linux", "amd64", "/usr/lib/x86_64-linux-musl/libc.so\n"));
        assertEquals("linux-x86_64-glibc", Platform.name("Linux", "amd64", "/usr/lib/x86_64-linux-gnu/libc.so.6\n"));
        assertEquals("linux-x86_64-glibc", Platform.name("Linux", "amd64", "/libc-2.29.so\n/ld-musl-x86_64.so.1\n"));
    }
}
