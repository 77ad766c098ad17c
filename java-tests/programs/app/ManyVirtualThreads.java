import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/** Parks a thousand virtual threads deep in a recursion, which passes each one's session down. */
public final class ManyVirtualThreads {
    static final class Session {}

    private static volatile boolean mayEnd;

    private ManyVirtualThreads() {}

    public static void main(String[] args) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int count = 0; count < 1000; count++) {
            Thread thread = (Thread) start.invoke(null, (Runnable) () -> descend(500, new Session()));
            while (thread.getState() != Thread.State.WAITING) {
                Thread.yield();
            }
        }
        Turns.serve();
    }

    private static void descend(int depth, Session session) {
        if (depth > 0) {
            descend(depth - 1, session);
        }
        while (!mayEnd) {
            LockSupport.park();
        }
        session.toString();
    }
}
