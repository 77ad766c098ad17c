import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Does little else than make strings, lists and maps, and keeps the latest. Each line of input is a number of frames
 * below which to do one batch of that. The answer is its milliseconds, and the megabytes that it has allocated.
 */
public final class Churn {
    private static final int REQUESTS = 600_000;
    private static final Object[] LATEST = new Object[1000];

    private Churn() {}

    /** Runs the benchmark. */
    public static void main(String[] arguments) throws IOException {
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            long bytes = threads.getCurrentThreadAllocatedBytes();
            long start = System.nanoTime();
            batch(Integer.parseInt(line));
            double time = (System.nanoTime() - start) / 1e6;
            System.out.println(time + " " + (threads.getCurrentThreadAllocatedBytes() - bytes) / 1e6);
        }
    }

    private static void batch(int depth) {
        if (depth > 0) {
            batch(depth - 1);
            return;
        }
        for (int request = 0; request < REQUESTS; request++) {
            LATEST[request % LATEST.length] = serve(request);
        }
    }

    private static Object serve(int request) {
        Map<String, List<String>> headers = new HashMap<>();
        for (int header = 0; header < 5; header++) {
            headers.computeIfAbsent("header " + header, name -> new ArrayList<>()).add("value " + request);
        }
        return headers;
    }
}
