import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;

/**
 * A server with many sessions, under an open load: requests are due at a fixed rate, whether or not the earlier ones
 * are done. Latency counts from the time when a request was due, so a pause delays every request that falls into it.
 *
 * <p>The argument is the number of sessions, each of ten objects. An order is a number of seconds to serve. The answer
 * has the requests a second that were done in that time, those done within 10 ms, and then the median, the 99th and
 * 99.9th percentile and the maximum of the latency in milliseconds.
 */
public final class SteadyServer {
    private static final int WORKERS = 2;
    private static final int REQUESTS_PER_SECOND = 4000;
    private static final long SECOND = 1_000_000_000;
    private static final long PROMPT = SECOND / 100;
    /** With these, the server allocates about 100 MB a second. */
    private static final int RESPONSE_PARTS = 24;
    private static final int PART_BYTES = 1000;
    /** One request in this many is a login, which replaces a session. */
    private static final int LOGIN_PERIOD = 10;

    static final class Item {
        long quantity;
    }

    static final class Session {
        final String user;
        final List<Item> cart = new ArrayList<>(List.of(new Item(), new Item(), new Item()));

        Session(int id) {
            user = "user " + id;
        }
    }

    private static final Map<Integer, Session> SESSIONS = new ConcurrentHashMap<>();

    private static volatile Object lastResponse;

    private SteadyServer() {}

    public static void main(String[] args) throws Exception {
        for (int id = 0; id < Integer.parseInt(args[0]); id++) {
            SESSIONS.put(id, new Session(id));
        }
        System.gc();
        Turns.serve(seconds -> serve(Integer.parseInt(seconds)));
    }

    private static String serve(int seconds) throws InterruptedException {
        long[] latencies = new long[seconds * REQUESTS_PER_SECOND];
        long start = System.nanoTime();
        List<Thread> workers = new ArrayList<>();
        for (int worker = 0; worker < WORKERS; worker++) {
            int first = worker;
            workers.add(new Thread(() -> work(first, start, latencies)));
        }
        workers.forEach(Thread::start);
        for (Thread worker : workers) {
            worker.join();
        }
        long done = 0;
        for (int request = 0; request < latencies.length; request++) {
            done += due(request) + latencies[request] <= seconds * SECOND ? 1 : 0;
        }
        long prompt = LongStream.of(latencies).filter(latency -> latency <= PROMPT).count();
        Arrays.sort(latencies);
        StringBuilder answer = new StringBuilder((double) done / seconds + " " + (double) prompt / seconds);
        for (double share : new double[] {0.5, 0.99, 0.999, 1}) {
            answer.append(' ').append(latencies[(int) Math.ceil(share * latencies.length) - 1] / 1e6);
        }
        return answer.toString();
    }

    /** The nanoseconds from the start until a request is due. */
    private static long due(int request) {
        return request * SECOND / REQUESTS_PER_SECOND;
    }

    private static void work(int first, long start, long[] latencies) {
        SplittableRandom random = new SplittableRandom(first);
        for (int request = first; request < latencies.length; request += WORKERS) {
            long due = start + due(request);
            for (long wait = due - System.nanoTime(); wait > 0; wait = due - System.nanoTime()) {
                LockSupport.parkNanos(wait);
            }
            handle(random);
            latencies[request] = System.nanoTime() - due;
        }
    }

    private static void handle(SplittableRandom random) {
        int id = random.nextInt(SESSIONS.size());
        if (random.nextInt(LOGIN_PERIOD) == 0) {
            SESSIONS.put(id, new Session(id));
        }
        Session session = SESSIONS.get(id);
        session.cart.get(random.nextInt(session.cart.size())).quantity++;
        List<byte[]> response = new ArrayList<>();
        for (int part = 0; part < RESPONSE_PARTS; part++) {
            response.add(Arrays.copyOf(session.user.getBytes(), PART_BYTES));
        }
        lastResponse = response;
    }
}
