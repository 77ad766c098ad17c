import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;

/** Parked virtual threads, each with a session that only its stack holds. The arguments are their number and depth. */
public final class ParkedSessions {
    static final class Session {}

    private static final Semaphore BACKEND = new Semaphore(0);

    /** A session is stored here for a moment, so that the JIT cannot optimise it away. */
    private static volatile Session latest;

    private ParkedSessions() {}

    public static void main(String[] args) throws Exception {
        int count = Integer.parseInt(args[0]);
        int depth = Integer.parseInt(args[1]);
        CountDownLatch arrivals = new CountDownLatch(count);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(Thread.startVirtualThread(() -> serve(depth, arrivals)));
        }
        arrivals.await();
        for (Thread thread : threads) {
            while (thread.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        threads.clear();
        latest = null;
        Turns.serve();
    }

    private static void serve(int depth, CountDownLatch arrivals) {
        Session session = new Session();
        latest = session;
        descend(depth, arrivals);
        Reference.reachabilityFence(session);
    }

    private static void descend(int depth, CountDownLatch arrivals) {
        if (depth > 1) {
            descend(depth - 1, arrivals);
        } else {
            arrivals.countDown();
            BACKEND.acquireUninterruptibly();
        }
    }
}
