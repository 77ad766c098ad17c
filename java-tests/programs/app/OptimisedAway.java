import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/**
 * Stops threads in compiled code, where a {@link Box} that the JIT has optimised away is all that holds an object.
 * The test keeps the JIT from inlining the methods whose names start with "opaque".
 */
public final class OptimisedAway {
    static final class Box {
        Object content;
    }

    interface Content {}

    static final class OfBlocked implements Content {}

    static final class OfSpinning implements Content {}

    static final class OfVirtual implements Content {}

    static final class OfPinned implements Content {}

    static final class OfContinuation implements Content {}

    static final class OfDeadSlot implements Content {}

    /** A virtual thread that parks in a static initialiser stays on its carrier. */
    static final class Pinning {
        static {
            park();
        }

        private Pinning() {}
    }

    private static final List<WeakReference<Object>> CONTENTS = new ArrayList<>();
    private static final List<Object> CONTINUATIONS = new ArrayList<>();
    private static final Semaphore STOPPED = new Semaphore(0);
    private static volatile Object next;
    private static volatile Runnable stop = () -> {};
    private static volatile long turns = 3;
    private static volatile long turn;

    private OptimisedAway() {}

    public static void main(String[] args) throws Exception {
        for (int round = 0; round < 30_000; round++) {
            call();
            spin();
            forget();
            opaqueDescend(1);
        }
        Turns.serve(order -> {
            if (order.equals("oracle")) {
                return survivors();
            }
            if (order.equals("unwatch")) {
                CONTENTS.forEach(WeakReference::clear);
                return "done";
            }
            start(order);
            return "done";
        });
    }

    static void call() {
        Box box = new Box();
        box.content = opaqueTake();
        opaqueStop();
        opaqueUse(box.content);
    }

    static void spin() {
        Box box = new Box();
        box.content = opaqueTake();
        for (long count = 0; count < turns; count++) {
            turn = count;
        }
        opaqueUse(box.content);
    }

    /** The object is in a slot of the frame during the first call, and nothing clears that slot. */
    static void forget() {
        Object first = opaqueTake();
        Object second = opaqueTake();
        opaqueUse(first);
        opaqueUse(second);
        opaqueUse(first);
        opaqueStop();
    }

    static void opaqueDescend(int depth) {
        if (depth > 0) {
            opaqueDescend(depth - 1);
        } else {
            opaqueStop();
        }
    }

    static Object opaqueTake() {
        return next;
    }

    static void opaqueStop() {
        stop.run();
    }

    static void opaqueUse(Object object) {}

    private static void start(String kind) throws Exception {
        stop = OptimisedAway::park;
        if (kind.equals("Blocked")) {
            offer(new OfBlocked());
            awaitParked(daemon(OptimisedAway::call));
        } else if (kind.equals("Deep")) {
            awaitParked(daemon(() -> opaqueDescend(1000)));
        } else if (kind.equals("DeadSlot")) {
            offer(new OfDeadSlot());
            awaitParked(daemon(OptimisedAway::forget));
        } else if (kind.equals("Virtual")) {
            offer(new OfVirtual());
            awaitParked(virtual(OptimisedAway::call));
        } else if (kind.equals("Pinned")) {
            offer(new OfPinned());
            stop = () -> {
                Thread.yield();
                new Pinning();
            };
            awaitParked(virtual(OptimisedAway::call));
        } else if (kind.equals("Continuation")) {
            offer(new OfContinuation());
            runContinuation();
        } else {
            offer(new OfSpinning());
            turn = 0;
            turns = Long.MAX_VALUE;
            daemon(OptimisedAway::spin);
            while (turn == 0) {
                Thread.yield();
            }
        }
        next = null;
    }

    private static void park() {
        STOPPED.release();
        while (true) {
            LockSupport.park();
        }
    }

    private static void offer(Content content) {
        CONTENTS.add(new WeakReference<>(content));
        next = content;
    }

    private static Thread daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static Thread virtual(Runnable task) throws ReflectiveOperationException {
        return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }

    private static void awaitParked(Thread thread) throws InterruptedException {
        STOPPED.acquire();
        while (thread.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
    }

    private static void runContinuation() throws ReflectiveOperationException {
        Class<?> scopeClass = Class.forName("jdk.internal.vm.ContinuationScope");
        Class<?> continuationClass = Class.forName("jdk.internal.vm.Continuation");
        Object scope = scopeClass.getConstructor(String.class).newInstance("test");
        Method yield = continuationClass.getMethod("yield", scopeClass);
        stop = () -> {
            try {
                yield.invoke(null, scope);
            } catch (ReflectiveOperationException failure) {
                throw new AssertionError(failure);
            }
        };
        Runnable task = OptimisedAway::call;
        Object continuation = continuationClass.getConstructor(scopeClass, Runnable.class).newInstance(scope, task);
        CONTINUATIONS.add(continuation);
        continuationClass.getMethod("run").invoke(continuation);
    }

    /** The classes of the contents that the collector keeps, in alphabetical order. */
    private static String survivors() {
        Turns.collect();
        Set<String> names = new TreeSet<>();
        for (WeakReference<Object> reference : CONTENTS) {
            Object content = reference.get();
            if (content != null) {
                names.add(content.getClass().getName());
            }
        }
        return String.join(" ", names);
    }
}
