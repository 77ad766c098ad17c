import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;

/** The program's side of the handshake with a test. */
public final class Turns {
    private Turns() {}

    /** Carries out one line from the test, and returns the answer. */
    public interface Orders {
        Object obey(String order) throws Exception;
    }

    /** Says "ready", then answers each line until the input ends. "gc" is understood by all. */
    public static void serve(Orders orders) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.println(line.equals("gc") ? collect() : orders.obey(line));
        }
    }

    /** Only waits, and collects when told to. */
    public static void serve() throws Exception {
        serve(order -> "unknown order " + order);
    }

    public static String collect() {
        System.gc();
        return "done";
    }

    /**
     * Asks the collector whether an object is strongly reachable. It collects several times, because a soft
     * reference outlives the first collection after its last use.
     */
    public static String survives(WeakReference<?> reference) {
        for (int round = 0; round < 4; round++) {
            System.gc();
        }
        return reference.get() == null ? "collected" : "kept";
    }
}
