import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Keeps three sessions from the start, and does to its heap what the test orders. */
public final class Shop {
    static final class Session {
        final int[] cart = new int[256];
    }

    static final class Link {
        Link next;
    }

    static final List<Session> SESSIONS = new ArrayList<>();
    static final ClassValue<List<Object>> HIDDEN = new ClassValue<List<Object>>() {
        @Override
        protected List<Object> computeValue(Class<?> type) {
            return new ArrayList<>();
        }
    };
    static volatile Object held;
    static volatile Object sink;

    private Shop() {}

    public static void main(String[] args) throws Exception {
        obey("add", 3);
        Turns.serve(line -> {
            String[] words = (line + " 0").split(" ");
            obey(words[0], Integer.parseInt(words[1]));
            return "done";
        });
    }

    private static void obey(String order, int count) throws Exception {
        switch (order) {
            case "add":
                repeat(count, () -> SESSIONS.add(new Session()));
                break;
            case "hide":
                repeat(count, () -> HIDDEN.get(String.class).add(new Session()));
                break;
            case "drop":
                repeat(count, () -> sink = new Session());
                sink = null;
                break;
            case "litter":
                repeat(count, () -> sink = new Link());
                break;
            case "clear":
                SESSIONS.clear();
                break;
            case "clear-at-exit":
                Runtime.getRuntime().addShutdownHook(new Thread(SESSIONS::clear));
                break;
            case "chain":
                held = chain(count);
                break;
            case "array":
                held = array(count);
                break;
            case "thread":
                thread();
                break;
            case "churn":
                repeat(count, Shop::churn);
                break;
            case "exhaust":
                exhaust();
                break;
            case "fill":
                fill();
                break;
            case "release":
                held = null;
                break;
            case "wait-at-exit":
                Runtime.getRuntime().addShutdownHook(new Thread(Shop::awaitEndOfInput));
                break;
            case "exit":
                System.exit(count);
                break;
            case "halt":
                Runtime.getRuntime().halt(count);
                break;
            default:
                throw new IllegalArgumentException(order);
        }
    }

    private static void repeat(int count, Runnable action) {
        for (int i = 0; i < count; i++) {
            action.run();
        }
    }

    private static Link chain(int length) {
        Link head = null;
        for (int i = 0; i < length; i++) {
            Link link = new Link();
            link.next = head;
            head = link;
        }
        return head;
    }

    /** Fills every slot of an array, with the same thousand links again and again. */
    private static Link[] array(int length) {
        Link[] array = new Link[length];
        for (int i = 0; i < length; i++) {
            array[i] = i < 1000 ? new Link() : array[i - 1000];
        }
        return array;
    }

    /** Moves one session into a local variable of a thread with an awkward name. */
    private static void thread() throws InterruptedException {
        CountDownLatch taken = new CountDownLatch(1);
        Thread thread = new Thread(() -> hold(taken), "line\nbreak \u001b[2J é \uD83D\uDE00");
        thread.setDaemon(true);
        thread.start();
        taken.await();
    }

    private static void hold(CountDownLatch taken) {
        Session local = SESSIONS.remove(0);
        taken.countDown();
        while (local.cart[0] == 0) {
            java.util.concurrent.locks.LockSupport.park();
        }
    }

    /** Starts a thread that allocates for ever, and at first also loads classes, drops them and collects. */
    private static void churn() {
        Thread thread = new Thread(() -> {
            for (long round = 0; ; round++) {
                for (int i = 0; i < 100; i++) {
                    sink = new long[2000];
                }
                if (round < 300) {
                    loadAndDrop(round % 50 == 0);
                }
                // It still allocates about a gigabyte a second, but leaves the agent a share of two processors.
                LockSupport.parkNanos(500_000);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    private static void loadAndDrop(boolean collect) {
        try (PluginLoader loader = new PluginLoader()) {
            sink = ((java.util.concurrent.Callable<?>) loader.create("Plain")).call();
        } catch (Exception unexpected) {
            System.out.println(unexpected);
        }
        if (collect) {
            System.gc();
        }
    }

    private static void awaitEndOfInput() {
        System.out.println("in a shutdown hook");
        new java.util.Scanner(System.in, "UTF-8").hasNext();
    }

    private static void exhaust() {
        fill();
        held = null;
    }

    /** Leaves only enough of the heap free to go on answering the test. */
    private static void fill() {
        sink = new byte[2 << 20];
        try {
            while (true) {
                held = new Object[] {held, new long[1000]};
            }
        } catch (OutOfMemoryError expected) {
            sink = null;
        }
    }
}
