import dev.heapsets.HeapSets;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Prints the verdicts on objects that are held for a moment or out of scope, and on like ones that stay. */
public final class Settling {
    private static final List<Object> KEPT = new ArrayList<>();

    private Settling() {}

    /** Takes no arguments. */
    public static void main(String[] arguments) throws Exception {
        boolean compiled = true;
        boolean finished = true;
        ExecutorService pool = Executors.newSingleThreadExecutor();
        for (int round = 0; round < 10; round++) {
            compiled &= passes(runPlugin());
            finished &= passes(runTask(pool));
        }
        pool.shutdown();
        System.out.println("compiled=" + compiled + " finished=" + finished + " out-of-scope=" + outOfScope(false)
                + " out-of-scope-and-kept=" + outOfScope(true) + " in-scope=" + inScope());
        if (!System.getProperty("java.specification.version").startsWith("1.")) {
            System.out.println("dead-owner=" + passes(cleaned(false)) + " live-owner=" + passes(cleaned(true)));
        }
    }

    private static boolean passes(WeakReference<?> reference) {
        try {
            HeapSets.assertCollectable(reference);
            return true;
        } catch (AssertionError e) {
            System.err.println(e.getMessage());
            return false;
        }
    }

    /** The method has all the optional tables that HotSpot stores behind that of its local variables. */
    @Deprecated
    private static <T> boolean outOfScope(boolean isKept) throws IOException {
        WeakReference<Object> reference;
        try {
            Object object = new Object();
            reference = new WeakReference<>(object);
            KEPT.add(isKept ? object : "");
        } catch (IllegalStateException e) {
            throw new IOException(e);
        }
        return passes(reference);
    }

    private static boolean inScope() {
        Object object = new Object();
        return passes(new WeakReference<>(object));
    }

    private static WeakReference<Object> runPlugin() throws Exception {
        URL[] folder = {Settling.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(folder, null)) {
            ((Runnable) loader.loadClass("Settling$Plugin").getConstructor().newInstance()).run();
            return new WeakReference<>(loader);
        }
    }

    private static WeakReference<Object> runTask(ExecutorService pool) throws Exception {
        Object object = new Object();
        pool.submit(object::hashCode).get();
        return new WeakReference<>(object);
    }

    private static WeakReference<Object> cleaned(boolean keepsOwner) throws Exception {
        Class<?> cleaner = Class.forName("java.lang.ref.Cleaner");
        Object owner = new Object();
        Object state = new Object();
        cleaner.getMethod("register", Object.class, Runnable.class)
                .invoke(cleaner.getMethod("create").invoke(null), owner, (Runnable) state::hashCode);
        KEPT.add(keepsOwner ? owner : "");
        return new WeakReference<>(state);
    }

    /** Runs long enough for its compilation to be queued. */
    public static final class Plugin implements Runnable {
        @Override
        public void run() {
            for (int count = 0; count < 3000; count++) {
                work(count);
            }
        }

        private static int work(int seed) {
            TreeMap<String, Integer> map = new TreeMap<>();
            for (int key = 0; key < 10; key++) {
                map.put(Integer.toString(seed ^ key), key);
            }
            return map.toString().length();
        }
    }
}
