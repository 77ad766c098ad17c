import dev.heapsets.HeapSet;
import dev.heapsets.HeapSets;
import dev.heapsets.junit.NoLeaks;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Takes a number of customers and of rounds. It prints the live objects, and then for each round the milliseconds of a
 * full collection, of two assertions, and of a test without and with the extension.
 */
public final class Assertions {
    private static final int WARM_UPS = 3;
    private static final Map<Integer, Customer> CUSTOMERS = new HashMap<>();
    private static final Launcher JUNIT = LauncherFactory.create();

    private Assertions() {}

    /** Runs the benchmark. */
    public static void main(String[] arguments) {
        for (int id = Integer.parseInt(arguments[0]); id > 0; id--) {
            CUSTOMERS.put(id, new Customer(id));
        }
        WeakReference<Session> session = new WeakReference<>(new Session());
        for (int round = -WARM_UPS; round < Integer.parseInt(arguments[1]); round++) {
            String times = time(System::gc)
                    + " " + time(() -> HeapSets.assertCollectable(session))
                    + " " + time(() -> HeapSets.assertEmpty(HeapSet.objects(Session.class)))
                    + " " + time(() -> test(Plain.class))
                    + " " + time(() -> test(Watched.class));
            if (round == -1) {
                System.out.println(HeapSets.evaluate(HeapSet.strongReachable()).objects());
            } else if (round >= 0) {
                System.out.println(times);
            }
        }
    }

    private static double time(Runnable action) {
        long start = System.nanoTime();
        action.run();
        return (System.nanoTime() - start) / 1e6;
    }

    private static void test(Class<?> tests) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        JUNIT.execute(request.selectors(DiscoverySelectors.selectClass(tests)).build(), listener);
        if (listener.getSummary().getTestsSucceededCount() != 1) {
            throw new IllegalStateException(listener.getSummary().getFailures().get(0).getException());
        }
    }

    private static final class Session {}

    private static final class Customer {
        final String name;
        final List<long[]> orders = new ArrayList<>();

        Customer(int id) {
            name = "customer " + id;
            orders.add(new long[2]);
            orders.add(new long[2]);
        }
    }

    static class Plain {
        Session session;

        @Test
        void logsIn() {
            session = new Session();
        }
    }

    @NoLeaks(Session.class)
    static class Watched extends Plain {}
}
