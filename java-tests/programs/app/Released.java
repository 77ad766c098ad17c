import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.SoftReference;
import java.net.URI;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * The program that the data in tests/released was recorded from. It holds items in many different ways.
 *
 * <p>Do not change it: the recorded path signatures are checksums of the names in this file.
 */
public final class Released {
    enum State {
        OPEN,
        CLOSED
    }

    static class Item {
        State state = State.OPEN;
        int size;
        Item next;
    }

    static final class ClosedItem extends Item {
        ClosedItem(int size) {
            this.state = State.CLOSED;
            this.size = size;
        }
    }

    static final class Pair {
        Object left;
        Object right;
    }

    /** Each {@link Loader} defines a copy of this class. */
    public static final class Plugin implements Runnable {
        public static Object held;

        @Override
        public void run() {}
    }

    static final class Loader extends ClassLoader {
        private final String label;

        Loader(String label) {
            this.label = label;
        }

        Class<?> definePlugin() throws IOException {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (InputStream file = Released.class.getResourceAsStream("Released$Plugin.class")) {
                for (int next = file.read(); next >= 0; next = file.read()) {
                    bytes.write(next);
                }
            }
            CodeSource source = new CodeSource(URI.create("file:/srv/app/plugin.jar").toURL(), (CodeSigner[]) null);
            ProtectionDomain domain = new ProtectionDomain(source, null);
            return defineClass("Released$Plugin", bytes.toByteArray(), 0, bytes.size(), domain);
        }

        @Override
        public String toString() {
            return label;
        }
    }

    /** Holds items in a field, in a local variable, and in a live and a stale thread-local entry. */
    static final class Worker extends Thread {
        final CountDownLatch started = new CountDownLatch(1);
        final Item current = new Item();
        final byte[] buffer = new byte[8 << 20];

        Worker() {
            super("order-worker");
            setDaemon(true);
        }

        @Override
        public void run() {
            Item local = new Item();
            CONTEXT.set(new Item());
            setAndForget();
            started.countDown();
            while (local.size == 0) {
                LockSupport.park();
            }
        }

        private static void setAndForget() {
            new ThreadLocal<Item>().set(new ClosedItem(1));
        }
    }

    static final List<Object> LIST = new ArrayList<>();
    static final List<Object> QUEUE = Collections.synchronizedList(new LinkedList<>());
    static final Set<Object> SET = new HashSet<>();
    static final Map<Object, Object> MAP = new HashMap<>();
    static final Map<Object, Object> NESTED = new ConcurrentHashMap<>();
    static final Map<Object, Object> WEAK = new WeakHashMap<>();
    static final List<Object> KNOWN = new ArrayList<>();
    static final List<Object> LISTENERS = new ArrayList<>();
    static final List<Object> PLUGINS = new ArrayList<>();
    static final ThreadLocal<Item> CONTEXT = new ThreadLocal<>();
    static Item single;
    static Item[] array;
    static Item chain;
    static Object deep;
    static SoftReference<Item> soft;

    private Released() {}

    public static void main(String[] args) throws Exception {
        fill();
        Turns.serve(order -> {
            grow();
            return "done";
        });
    }

    private static void fill() throws Exception {
        single = new Item();
        array = new Item[] {new Item(), new Item()};
        LIST.add(new Item());
        QUEUE.add(new Item());
        SET.add(new Item());
        MAP.put(new Item(), new Item());
        NESTED.put("orders", new ArrayList<>(Collections.singleton(new Item())));
        WEAK.put(new Object(), new Item());
        KNOWN.add(new ClosedItem(5));
        soft = new SoftReference<>(new Item());
        LISTENERS.add(listener(new Item()));
        LISTENERS.add(listener(single));
        for (int count = 0; count < 4; count++) {
            Item head = new Item();
            head.next = chain;
            chain = head;
        }
        // This path is too long to be shown whole.
        deep = new Item();
        for (int count = 0; count < 50; count++) {
            Pair pair = new Pair();
            pair.left = count % 2 == 0 ? deep : null;
            pair.right = count % 2 == 0 ? null : deep;
            deep = pair;
        }
        Worker worker = new Worker();
        worker.start();
        worker.started.await();
        // This loads Thread.State on every JDK, so that a set can name a constant of the wrong enum.
        worker.getState();
    }

    /** Adds three items and a class loader, and defines a class in another loader that nothing holds. */
    private static void grow() throws Exception {
        Collections.addAll(LIST, new Item(), new Item());
        Class<?> plugin = new Loader("the kept plugin").definePlugin();
        plugin.getField("held").set(null, new ClosedItem(9));
        PLUGINS.add(plugin.getConstructor().newInstance());
        new Loader(null).definePlugin();
    }

    private static Supplier<Item> listener(Item item) {
        return () -> item;
    }
}
