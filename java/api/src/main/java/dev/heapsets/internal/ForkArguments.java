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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Prepares a run of tests, and returns the arguments for each of its JVMs. */
public final class ForkArguments {
    private static final String JAR = "heapsets.jar";
    /** Options about files. The trial JVM does not get them, because its working folder is not the tests'. */
    private static final String FILE_OPTIONS = "(sets|out|keep|log|classload|decorate).*";
    /** With a number after it, this system property names a set file that only the test JVM can find. */
    private static final String CLASS_PATH_SET = "heapsets.classPathSet.";
    private static final String REPORTS = "heapsets.forkReports";

    private ForkArguments() {}

    /**
     * Unpacks the agent, checks the sets, and makes the folders.
     *
     * @param jar the API's jar
     * @param work a folder for the agent
     * @param reports a folder for the reports
     * @param sets absolute paths, predefined names, and names that start with {@code classpath:}
     * @param options more agent options, each as {@code key=value} without escapes
     */
    public static List<String> prepare(URL jar, Path work, Path reports, List<String> sets, List<String> options)
            throws IOException, BuildFailure {
        if (!Library.isBundled()) {
            throw new BuildFailure(Library.missing() + " To skip its checks, set -Dheapsets.unsupported=skip.");
        }
        Path folder = withoutEqualsSign(Files.createDirectories(work.toAbsolutePath()));
        URLConnection source = jar.openConnection();
        source.setUseCaches(false);
        try (InputStream content = source.getInputStream()) {
            Files.copy(content, folder.resolve(JAR), StandardCopyOption.REPLACE_EXISTING);
        }
        // ForkAgent asks for the report before the shutdown hooks run, so on=signal turns off the one at exit.
        StringBuilder agent = new StringBuilder("-agentpath:" + Library.extract(folder) + "=on=signal");
        List<String> arguments = new ArrayList<>();
        for (String set : sets) {
            if (set.startsWith(ClassPathFile.PREFIX)) {
                arguments.add("-D" + CLASS_PATH_SET + arguments.size() + "=" + set);
            } else {
                agent.append(',').append(Syntax.option("sets", set));
            }
        }
        StringBuilder trial = new StringBuilder(agent);
        for (String option : options) {
            String[] parts = option.split("=", 2);
            String escaped = "," + (parts.length == 2 ? Syntax.option(parts[0], parts[1]) : option);
            agent.append(escaped);
            trial.append(option.matches(FILE_OPTIONS) ? "" : escaped);
        }
        checkAgentLoads(trial.toString());
        Files.createDirectories(reports);
        arguments.add("-D" + REPORTS + "=" + reports.toAbsolutePath());
        arguments.add(agent.toString());
        arguments.add("-javaagent:" + folder.resolve(JAR) + "=" + reports.toAbsolutePath());
        return arguments;
    }

    /**
     * In a test JVM, returns the folder for the reports. The Java agent's {@code argument} names it too, which is all
     * that older releases know. But the JVM takes that for UTF-8, and on Windows it is not.
     */
    public static String reportFolder(String argument) {
        return System.getProperty(REPORTS, argument);
    }

    /** In a test JVM, returns those of the sets that are on the class path. */
    public static List<String> classPathSets() {
        List<String> sets = new ArrayList<>();
        while (System.getProperty(CLASS_PATH_SET + sets.size()) != null) {
            sets.add(System.getProperty(CLASS_PATH_SET + sets.size()));
        }
        return sets;
    }

    /**
     * Returns {@code folder}, or a temporary folder if its path has an equals sign. The JVM takes the first equals sign
     * as the end of an agent's path, and some CI servers put one in the name of every workspace.
     */
    private static Path withoutEqualsSign(Path folder) throws IOException {
        if (!folder.toString().contains("=")) {
            return folder;
        }
        Path temporary = Files.createTempDirectory("heapsets").toAbsolutePath();
        for (String name : new String[] {"", JAR, Library.FILE_NAME}) {
            temporary.resolve(name).toFile().deleteOnExit();
        }
        return temporary;
    }

    /**
     * Starts a trial JVM with the agent, to report a bad set or option clearly. If a test JVM failed to start, the
     * cause would be hard to find in the test runner's output.
     */
    private static void checkAgentLoads(String agent) throws IOException, BuildFailure {
        Path java = Paths.get(System.getProperty("java.home"), "bin", "java");
        ProcessBuilder trial = new ProcessBuilder(java.toString(), "-Xmx32m", agent, "-version");
        trial.environment().keySet().removeAll(Arrays.asList("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        Process process = trial.redirectErrorStream(true).start();
        String output = new String(ClassPathFile.readAndClose(process.getInputStream()), StandardCharsets.UTF_8);
        try {
            if (process.waitFor() != 0) {
                throw new BuildFailure("The agent does not load:\n" + output.trim());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while trying the agent");
        }
    }
}
