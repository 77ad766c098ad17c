import java.io.FileInputStream;
import java.io.StringReader;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.TimeUnit;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamSource;

/** Uses, without a leak, everything that the predefined sets look at. Most orders add a leak. */
public final class Habits {
    static final List<Object> KEPT = new ArrayList<>();
    static final Map<Class<?>, Object> BY_CLASS = new ConcurrentHashMap<>();
    static final Map<ClassLoader, Object> BY_LOADER = new WeakHashMap<>();
    static final ThreadLocal<Object> IN_USE = new ThreadLocal<>();
    static final ExecutorService WORKER = Executors.newSingleThreadExecutor();
    static final CountDownLatch BLOCKED = new CountDownLatch(1);
    static ExecutorService finishedPool;
    static ExecutorService closedForkJoinPool;
    static Thread finishedThread;
    static Timer cancelledTimer;
    static Service stoppedService;

    static final class Service {
        final Thread thread = ended(new Thread());
        final ExecutorService pool = finish(Executors.newCachedThreadPool());

        Service() throws InterruptedException {}
    }

    /** Holds up the finalizer thread for good. */
    @SuppressWarnings("deprecation")
    static final class Stuck {
        @Override
        protected void finalize() throws InterruptedException {
            BLOCKED.countDown();
            new CountDownLatch(1).await();
        }
    }

    /** A server that is its own thread, and holds its plugins. */
    static final class Host extends Thread {
        final Object plugin;

        Host(Object plugin) {
            this.plugin = plugin;
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                new CountDownLatch(1).await();
            } catch (InterruptedException unexpected) {
                throw new IllegalStateException(unexpected);
            }
        }
    }

    private Habits() {}

    public static void main(String[] args) throws Exception {
        WORKER.submit(() -> {}).get();
        useThreads();
        useLoaders();
        useThreadLocals();
        for (int i = 0; i < 200; i++) {
            new FileInputStream("/dev/null").close();
        }
        Turns.serve(order -> {
            leak(order);
            return "done";
        });
        finish(WORKER);
    }

    private static void useThreads() throws Exception {
        finishedThread = ended(new Thread());
        stoppedService = new Service();
        ended(new Thread());
        KEPT.add(new Thread());
        cancelledTimer = new Timer("cancelled");
        cancelledTimer.cancel();
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals("cancelled")) {
                thread.join();
            }
        }
        finishedPool = finish(Executors.newSingleThreadExecutor());
        closedForkJoinPool = new ForkJoinPool(2);
        Thread worker = CompletableFuture.supplyAsync(Thread::currentThread, closedForkJoinPool).join();
        finish(closedForkJoinPool);
        if (worker != Thread.currentThread()) {
            worker.join();
        }
        for (ExecutorService pool : pools()) {
            finish(pool);
        }
        KEPT.addAll(pools());
    }

    private static void useLoaders() throws Exception {
        try (PluginLoader loader = new PluginLoader()) {
            loader.create("Plain");
        }
        KEPT.add(new PluginLoader().create("Plain"));
        Object listed = new PluginLoader().create("Plain");
        BY_CLASS.put(listed.getClass(), listed);
        new Host(new PluginLoader().create("Plain")).start();
        PluginLoader running = new PluginLoader();
        Thread thread = new Thread((Runnable) running.create("Waiter"));
        thread.setContextClassLoader(running);
        thread.setDaemon(true);
        thread.start();
        Leaks.ENTERED.await();
    }

    /** The transformer has a class loader of its own. */
    private static void useThreadLocals() throws Exception {
        String style = "<stylesheet version='1.0' xmlns='http://www.w3.org/1999/XSL/Transform'/>";
        IN_USE.set(TransformerFactory.newInstance().newTransformer(new StreamSource(new StringReader(style))));
        ThreadLocal<Object> brief = new ThreadLocal<>();
        brief.set(new Object());
        brief.remove();
        new ThreadLocal<>().set(true);
    }

    private static void leak(String order) throws Exception {
        switch (order) {
            case "threads":
                KEPT.add(ended(new Thread()));
                for (Method factory : since21(Thread.class, "startVirtualThread")) {
                    Thread virtual = (Thread) factory.invoke(null, (Runnable) () -> {});
                    virtual.join();
                    KEPT.add(virtual);
                }
                break;
            case "executors":
                for (ExecutorService pool : pools()) {
                    KEPT.add(finish(pool));
                }
                break;
            case "thread-local":
                WORKER.submit(() -> new ThreadLocal<>().set(new byte[1 << 20])).get();
                break;
            case "cache-thread-local":
                ThreadLocal<Object> cached = new ThreadLocal<>();
                cached.set(new Object());
                KEPT.add(new SoftReference<>(cached));
                break;
            case "finalizers":
                for (int i = 0; i < 500; i++) {
                    new Stuck();
                }
                break;
            case "collect-finalizers":
                collectAndQueue();
                break;
            case "closed-loader":
                try (PluginLoader loader = new PluginLoader()) {
                    KEPT.add(loader.create("Plain"));
                }
                break;
            case "class-cache":
                Class<?> described = new PluginLoader().create("Plain").getClass();
                BY_CLASS.put(described, described.getMethods());
                break;
            case "loader-cache":
                PluginLoader key = new PluginLoader();
                BY_LOADER.put(key, key.create("Plain"));
                break;
            case "context-loader":
                Thread idle = new Host(null);
                idle.setContextClassLoader(new PluginLoader());
                idle.start();
                break;
            default:
                ((Runnable) new PluginLoader().create(order)).run();
        }
    }

    /** One thread queues all references, so those of the first collection come before those of the second. */
    private static void collectAndQueue() throws InterruptedException {
        System.gc();
        BLOCKED.await();
        for (int round = 0; round < 2; round++) {
            ReferenceQueue<Object> queue = new ReferenceQueue<>();
            KEPT.add(new WeakReference<>(new Object(), queue));
            System.gc();
            queue.remove();
        }
    }

    private static List<ExecutorService> pools() throws ReflectiveOperationException {
        List<ExecutorService> pools = new ArrayList<>();
        pools.add(Executors.newSingleThreadExecutor());
        pools.add(Executors.newScheduledThreadPool(1));
        pools.add(new ForkJoinPool(1));
        for (Method factory : since21(Executors.class, "newVirtualThreadPerTaskExecutor")) {
            pools.add((ExecutorService) factory.invoke(null));
        }
        return pools;
    }

    private static List<Method> since21(Class<?> owner, String name) {
        List<Method> found = new ArrayList<>();
        for (Method method : owner.getMethods()) {
            if (method.getName().equals(name)) {
                found.add(method);
            }
        }
        return found;
    }

    private static ExecutorService finish(ExecutorService pool) throws InterruptedException {
        pool.shutdownNow();
        pool.awaitTermination(1, TimeUnit.HOURS);
        return pool;
    }

    private static Thread ended(Thread thread) throws InterruptedException {
        thread.start();
        thread.join();
        return thread;
    }
}
