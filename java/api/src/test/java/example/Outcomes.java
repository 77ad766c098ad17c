package example;

import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs test classes in a separate JUnit launcher, and records the result of each method. */
final class Outcomes implements TestExecutionListener {
    private final Map<String, TestExecutionResult> results = new ConcurrentSkipListMap<>();

    static Outcomes of(Class<?>... classes) {
        return run(false, classes);
    }

    static Outcomes inParallel(Class<?>... classes) {
        return run(true, classes);
    }

    private static Outcomes run(boolean parallel, Class<?>... classes) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .configurationParameter("junit.jupiter.testmethod.order.default",
                        "org.junit.jupiter.api.MethodOrderer$MethodName")
                .configurationParameter("junit.jupiter.execution.parallel.enabled", String.valueOf(parallel))
                .configurationParameter("junit.jupiter.execution.parallel.mode.default", "concurrent")
                .configurationParameter("junit.jupiter.execution.parallel.config.strategy", "fixed")
                .configurationParameter("junit.jupiter.execution.parallel.config.fixed.parallelism", "4");
        for (Class<?> type : classes) {
            request.selectors(selectClass(type));
        }
        Outcomes outcomes = new Outcomes();
        LauncherFactory.create().execute(request.build(), outcomes);
        return outcomes;
    }

    /** If a method runs several times, its first result that is not a success is kept. */
    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        test.getSource().filter(MethodSource.class::isInstance).map(method -> ((MethodSource) method).getMethodName())
                .ifPresent(name -> results.merge(name, result, (old, next) -> mark(old).isEmpty() ? next : old));
    }

    /** Each method in order, with an exclamation mark if it failed and a question mark if it was skipped. */
    String summary() {
        StringBuilder summary = new StringBuilder();
        results.forEach((method, result) -> summary.append(' ').append(method).append(mark(result)));
        return summary.toString().trim();
    }

    Throwable failure(String method) {
        return results.get(method).getThrowable().get();
    }

    @Override
    public String toString() {
        return results.toString();
    }

    private static String mark(TestExecutionResult result) {
        switch (result.getStatus()) {
            case FAILED:
                return "!";
            case ABORTED:
                return "?";
            default:
                return "";
        }
    }
}
