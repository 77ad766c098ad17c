package dev.heapsets.internal;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * One forked test JVM, as the build sees it through the report folder.
 *
 * <p>The JVM creates an empty state file when it starts, and stores the agent's response there when it ends. So an
 * empty file tells the build that the JVM died. Forks are numbered from 1, because process ids can be reused.
 */
public final class Fork {
    private final Path folder;
    private final int number;

    private Fork(Path folder, int number) {
        this.folder = folder;
        this.number = number;
    }

    /** Registers this JVM under the next free number. */
    public static Fork register(Path folder) throws IOException {
        Fork fork = new Fork(folder.toAbsolutePath(), 1);
        while (!fork.state().toFile().createNewFile()) {
            fork = new Fork(fork.folder, fork.number + 1);
        }
        return fork;
    }

    /** Returns the forks that have started, in order. */
    public static List<Fork> in(Path folder) {
        List<Fork> forks = new ArrayList<>();
        for (Fork fork = new Fork(folder, 1); Files.exists(fork.state()); fork = new Fork(folder, fork.number + 1)) {
            forks.add(fork);
        }
        return forks;
    }

    /** Deletes the files of the forks and the failed tests of an earlier run. */
    public static void clear(Path folder) throws IOException {
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder,
                "{fork-,.fork-," + Failure.FILE_PREFIX + "}[0-9]*")) {
            for (Path file : files) {
                Files.delete(file);
            }
        }
    }

    /** Returns the path of this fork's report in a format such as {@code txt}. */
    public Path report(String format) {
        return folder.resolve(this + "." + format);
    }

    /** Records the agent's response. */
    public void finish(Response response) throws IOException {
        Path draft = Files.write(folder.resolve("." + this + ".draft"), response.encoded());
        Files.move(draft, state(), StandardCopyOption.ATOMIC_MOVE);
    }

    /** Records a reason to fail the build that is not in the agent's response. */
    public void addProblem(String problem) throws IOException {
        Files.write(problemFile(), Collections.singleton(problem), StandardCharsets.UTF_8, StandardOpenOption.CREATE,
                StandardOpenOption.APPEND);
    }

    @Override
    public String toString() {
        return "fork-" + number;
    }

    /** Returns the agent's response, or null if the fork has not finished. */
    Response response() throws IOException {
        byte[] encoded = Files.readAllBytes(state());
        return encoded.length == 0 ? null : new Response(encoded, null);
    }

    List<String> problems() throws IOException {
        return Files.exists(problemFile()) ? Files.readAllLines(problemFile()) : Collections.emptyList();
    }

    private Path problemFile() {
        return folder.resolve("." + this + ".problems");
    }

    private Path state() {
        return folder.resolve("." + this);
    }
}
