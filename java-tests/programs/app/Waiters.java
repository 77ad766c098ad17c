import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;

/** Threads that have multiplied beside one that has not, and objects whose paths could mislead. */
public final class Waiters {
    static final class Item {}

    static final class Receipt {
        final String id;

        Receipt(String id) {
            this.id = id;
        }
    }

    static final Map<String, Receipt> RECEIPTS = new HashMap<>();
    static final List<Thread> THREADS = new ArrayList<>();
    static final Map<Item, Item> MAP = new HashMap<>();
    static List<Item> lastTwo;
    static Thread spinner;
    private static volatile boolean isSpinning;
    private static volatile boolean mayEnd;

    private Waiters() {}

    public static void main(String[] args) throws Exception {
        Turns.serve(order -> {
            if (order.equals("pools")) {
                pools();
            } else if (order.equals("virtual")) {
                virtualThreads();
            } else if (order.equals("receipts")) {
                for (int number = 0; number < 10; number++) {
                    RECEIPTS.put("order-" + number, new Receipt("receipt-" + number));
                }
            } else {
                items();
            }
            return "done";
        });
    }

    private static void pools() throws Exception {
        Thread housekeeper = daemon(new Thread(Waiters::rest, "housekeeper"));
        housekeeper.start();
        ThreadFactory factory = Executors.defaultThreadFactory();
        for (int count = 0; count < 30; count++) {
            CountDownLatch ran = new CountDownLatch(1);
            Executors.newFixedThreadPool(1, task -> daemon(factory.newThread(task))).execute(ran::countDown);
            ran.await();
        }
        THREADS.forEach(Waiters::awaitParking);
        THREADS.clear();
    }

    private static Thread daemon(Thread thread) {
        thread.setDaemon(true);
        THREADS.add(thread);
        return thread;
    }

    private static void virtualThreads() throws Exception {
        for (int count = 0; count < 30; count++) {
            awaitParking(startVirtual(() -> awaitReply(new Item())));
        }
        for (int count = 0; count < 3; count++) {
            awaitParking(startVirtual(Waiters::rest));
        }
        // After a pause and a collection, the outer frames of this one stay in its chunk while it runs.
        CountDownLatch resumed = new CountDownLatch(1);
        spinner = startVirtual(() -> descend(20, resumed));
        awaitParking(spinner);
        System.gc();
        resumed.countDown();
        while (!isSpinning) {
            Thread.yield();
        }
    }

    private static Thread startVirtual(Runnable task) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Thread thread = (Thread) start.invoke(null, task);
        THREADS.add(thread);
        return thread;
    }

    private static void awaitParking(Thread thread) {
        while (thread.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
    }

    private static String awaitReply(Item request) {
        return new CompletableFuture<String>().join() + request;
    }

    /** Its frame refers to no object. */
    private static void rest() {
        while (!mayEnd) {
            LockSupport.park();
        }
    }

    private static void descend(int depth, CountDownLatch resumed) {
        if (depth > 0) {
            descend(depth - 1, resumed);
            return;
        }
        try {
            resumed.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        spin(resumed);
    }

    private static Object spin(Object held) {
        while (!mayEnd) {
            isSpinning = true;
        }
        return held;
    }

    private static void items() {
        List<Item> all = new ArrayList<>();
        for (int count = 0; count < 20; count++) {
            MAP.put(new Item(), new Item());
            all.add(new Item());
        }
        all.add(new Item());
        lastTwo = all.subList(19, 21);
    }
}
