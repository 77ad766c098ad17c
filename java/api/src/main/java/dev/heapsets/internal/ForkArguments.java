package dev.heapsets.internal;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.URL;
import java.net.URLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.List;

/** Readies a run of tests, and gives the arguments for each of its JVMs. */
public final class ForkArguments {
    private static final String JAR = "heapsets.jar";
    /** The trial leaves these options out, since it runs in another folder than the tests. */
    private static final String ABOUT_FILES = "(sets|out|log|classload|decorate).*";

    private ForkArguments() {}

    /**
     * Unpacks the agent, checks the sets, and makes the folders.
     *
     * @param jar the API's jar
     * @param work a folder for the agent
     * @param reports a folder for the reports
     * @param sets absolute paths and predefined names
     * @param options more agent options, each as {@code key=value} without escapes
     */
    public static List<String> prepare(URL jar, Path work, Path reports, List<String> sets, List<String> options)
            throws IOException, BuildFailure {
        if (!Library.isBundled()) {
            throw new BuildFailure(Library.missing() + " To skip its checks, set -Dheapsets.unsupported=skip.");
        }
        Path folder = nameable(Files.createDirectories(work.toAbsolutePath()));
        URLConnection source = jar.openConnection();
        source.setUseCaches(false);
        try (InputStream content = source.getInputStream()) {
            Files.copy(content, folder.resolve(JAR), StandardCopyOption.REPLACE_EXISTING);
        }
        // The report that counts is the Java agent's, so there is none at exit.
        StringBuilder agent = new StringBuilder("-agentpath:" + Library.extract(folder) + "=on=signal");
        for (String set : sets) {
            agent.append(',').append(Syntax.option("sets", set));
        }
        StringBuilder trial = new StringBuilder(agent);
        for (String option : options) {
            String[] parts = option.split("=", 2);
            String escaped = "," + (parts.length == 2 ? Syntax.option(parts[0], parts[1]) : option);
            agent.append(escaped);
            trial.append(option.matches(ABOUT_FILES) ? "" : escaped);
        }
        tryOut(trial.toString(), folder);
        Files.createDirectories(reports);
        return Arrays.asList(agent.toString(), "-javaagent:" + folder.resolve(JAR) + "=" + reports.toAbsolutePath());
    }

    /** The JVM ends the path of an agent at the first equals sign, and some CI servers put one in every workspace. */
    private static Path nameable(Path folder) throws IOException {
        if (!folder.toString().contains("=")) {
            return folder;
        }
        Path temporary = Files.createTempDirectory("heapsets").toAbsolutePath();
        for (String name : new String[] {"", JAR, Library.FILE_NAME}) {
            temporary.resolve(name).toFile().deleteOnExit();
        }
        return temporary;
    }

    /** A test JVM that refuses to start buries the cause under the runner's guesses, so one is started here first. */
    private static void tryOut(String agent, Path folder) throws IOException, BuildFailure {
        Path log = folder.resolve("trial.log");
        Path java = Paths.get(System.getProperty("java.home"), "bin", "java");
        ProcessBuilder trial = new ProcessBuilder(java.toString(), "-Xmx32m", agent, "-version");
        trial.environment().keySet().removeAll(Arrays.asList("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        try {
            if (trial.redirectErrorStream(true).redirectOutput(log.toFile()).start().waitFor() != 0) {
                String output = new String(Files.readAllBytes(log), StandardCharsets.UTF_8).trim();
                throw new BuildFailure("The agent does not load:\n" + output);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while trying the agent");
        } finally {
            Files.deleteIfExists(log);
        }
    }
}
