package dev.heapsets;

import dev.heapsets.internal.Fork;
import dev.heapsets.internal.Shutdown;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.nio.file.Paths;

/**
 * The build plugins' part in a test JVM. It evaluates the start-up sets when the test runner ends the JVM, before any
 * shutdown hook, and so needs to know no test framework. It is public for the JVM's sake, and not for users.
 */
public final class ForkAgent {
    private ForkAgent() {}

    /**
     * Enrols this JVM.
     *
     * @param folder where the reports go
     * @param instrumentation the JVM's
     * @throws IOException if the folder cannot be written, which stops the JVM before any test
     * @throws ReflectiveOperationException if this JVM shuts down in an unknown way, likewise
     */
    public static void premain(String folder, Instrumentation instrumentation)
            throws IOException, ReflectiveOperationException {
        Shutdown.runFirst(new Report(Fork.enrol(Paths.get(folder))), instrumentation);
    }

    private static final class Report implements Runnable {
        private final Fork fork;

        Report(Fork fork) {
            this.fork = fork;
        }

        @Override
        public void run() {
            try {
                fork.finish(request().attempt());
            } catch (IOException | RuntimeException | Error e) {
                // The JVM would drop it without a word. The fork stays unfinished, which fails the build.
                System.err.println("heapsets: " + fork + " cannot report: " + e);
            }
        }

        private Request request() {
            Request request = Request.dump();
            for (String format : new String[] {"txt", "json", "html"}) {
                request.option("out", fork.report(format).toString().replace("%", "%%"));
            }
            return request;
        }
    }
}
