package dev.heapsets.internal;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;

/**
 * One test JVM, as the folder of reports shows it. Its state file is empty from the JVM's start until it has the
 * agent's response, so the build knows of a fork that died. Forks are numbered, since process ids come round again.
 */
public final class Fork {
    private final Path folder;
    private final int number;

    private Fork(Path folder, int number) {
        this.folder = folder;
        this.number = number;
    }

    /** Takes the next free number for this JVM. */
    public static Fork enrol(Path folder) throws IOException {
        Fork fork = new Fork(folder.toAbsolutePath(), 1);
        while (!fork.state().toFile().createNewFile()) {
            fork = new Fork(fork.folder, fork.number + 1);
        }
        return fork;
    }

    /** All that have started, in order. */
    public static List<Fork> in(Path folder) {
        List<Fork> forks = new ArrayList<>();
        for (Fork fork = new Fork(folder, 1); Files.exists(fork.state()); fork = new Fork(folder, fork.number + 1)) {
            forks.add(fork);
        }
        return forks;
    }

    /** Deletes what the forks of an earlier run left there. */
    public static void clear(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, "{fork,.fork}-[0-9]*")) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
    }

    /** Its report in a format such as {@code txt}. */
    public Path report(String format) {
        return folder.resolve(this + "." + format);
    }

    /** Records the agent's response. */
    public void finish(Response response) throws IOException {
        Path draft = Files.write(folder.resolve("." + this + ".draft"), response.encoded());
        Files.move(draft, state(), StandardCopyOption.ATOMIC_MOVE);
    }

    @Override
    public String toString() {
        return "fork-" + number;
    }

    /** Null if it has not finished. */
    Response response() throws IOException {
        byte[] encoded = Files.readAllBytes(state());
        return encoded.length == 0 ? null : new Response(encoded, null);
    }

    private Path state() {
        return folder.resolve("." + this);
    }
}
