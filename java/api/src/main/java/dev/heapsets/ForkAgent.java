package dev.heapsets;

import dev.heapsets.internal.Failure;
import dev.heapsets.internal.Fork;
import dev.heapsets.internal.ForkArguments;
import dev.heapsets.internal.MissingRules;
import dev.heapsets.internal.Response;
import dev.heapsets.internal.Shutdown;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Paths;
import java.util.List;

/**
 * The Java agent that the build plugins add to each test JVM. It evaluates the sets when the test runner ends the JVM,
 * before any shutdown hook runs, so it works with every test framework. It is public only because the JVM must call it.
 */
public final class ForkAgent {
    private ForkAgent() {}

    /**
     * Registers this JVM with the build, and arranges for a report at shutdown.
     *
     * @param folder where the reports go
     * @param instrumentation the JVM's instrumentation service
     * @throws IOException if the folder cannot be written, which stops the JVM before any test
     * @throws ReflectiveOperationException if this JVM shuts down in an unknown way, which also stops it
     */
    public static void premain(String folder, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException {
        String reports = ForkArguments.reportFolder(folder);
        System.getProperties().putIfAbsent(Failure.FOLDER_PROPERTY, reports);
        Shutdown.runFirst(new ReportAtShutdown(Fork.register(Paths.get(reports)), instrumentation), instrumentation);
    }

    private static final class ReportAtShutdown implements Runnable {
        private final Fork fork;
        private final Instrumentation instrumentation;
        /** They are read at the start, because a test may change the system properties. */
        private final List<String> classPathSets = ForkArguments.classPathSets();

        ReportAtShutdown(Fork fork, Instrumentation instrumentation) {
            this.instrumentation = instrumentation;
            this.fork = fork;
        }

        @Override
        public void run() {
            try {
                Response response = request().attemptUntilSettled();
                for (String test : MissingRules.among(instrumentation.getAllLoadedClasses())) {
                    fork.addProblem(test + " has @NoLeaks, but JUnit 4 has not checked it. Add this field to it: "
                            + "@Rule public final NoLeaksRule noLeaks = new NoLeaksRule(this);");
                }
                fork.finish(response);
            } catch (IOException | RuntimeException | Error e) {
                // The JVM would ignore this exception silently. The fork stays unfinished, which fails the build.
                System.err.println("heapsets: " + fork + " cannot report: " + e);
                recordQuietly(fork + " cannot report: " + e.getMessage());
            }
        }

        private void recordQuietly(String problem) {
            try {
                fork.addProblem(problem);
            } catch (IOException e) {
                System.err.println("heapsets: " + e);
            }
        }

        private Request request() {
            Request request = Request.dump().addingSets();
            classPathSets.forEach(request::sets);
            for (String format : new String[] {"txt", "json", "html"}) {
                request.option("out", fork.report(format).toString().replace("%", "%%"));
            }
            return request;
        }
    }
}
