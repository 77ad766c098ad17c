import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;

/**
 * A server whose backend has stopped answering. Each thread of its pool waits at the end of a chain of filters.
 *
 * <p>Each filter is in the middle of a loop over a list, and the JIT has optimised the iterator away. For that, run it
 * with -Xbatch, and do not let the JIT inline {@link #callBackend}. The argument is the number of threads.
 */
public final class BlockedPool {
    private static final int FILTERS = 10;
    private static final int WARM_UP_REQUESTS = 200_000;
    private static final List<String> STAGES = new ArrayList<>(List.of("before", "pass on", "after"));
    private static final Semaphore BACKEND = new Semaphore(0);

    private static volatile Phaser arrivals;

    private BlockedPool() {}

    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        for (int request = 0; request < WARM_UP_REQUESTS; request++) {
            filter(FILTERS);
        }
        arrivals = new Phaser(threads + 1);
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        for (int thread = 0; thread < threads; thread++) {
            pool.submit(() -> filter(FILTERS));
        }
        arrivals.arriveAndAwaitAdvance();
        Turns.serve();
        System.exit(0);
    }

    private static int filter(int remaining) {
        int work = 0;
        for (String stage : STAGES) {
            if (stage.charAt(0) == 'p') {
                work += remaining == 1 ? callBackend() : filter(remaining - 1);
            }
            work += stage.length();
        }
        return work;
    }

    private static int callBackend() {
        if (arrivals != null) {
            arrivals.arrive();
            BACKEND.acquireUninterruptibly();
        }
        return 1;
    }
}
