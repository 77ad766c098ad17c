import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Leaks that people report. The argument picks one; "fix" removes it, and "oracle" asks the collector. */
public final class Leaks {
    /** The object that leaks, in the cases where it is not a class loader. */
    public static final class Victim {
        Object other;
    }

    interface Fix {
        void apply() throws Exception;
    }

    public static final CountDownLatch ENTERED = new CountDownLatch(1);
    public static final CountDownLatch RELEASED = new CountDownLatch(1);
    static Object holder;
    static WeakReference<Object> watched;
    static Fix fix = () -> holder = null;

    private Leaks() {}

    public static void main(String[] args) throws Exception {
        leak(args[0]);
        Turns.serve(order -> {
            if (order.equals("oracle")) {
                return Turns.survives(watched);
            }
            fix.apply();
            return "done";
        });
    }

    private static void leak(String name) throws Exception {
        switch (name) {
            case "thread-local":
                ExecutorService pool = Executors.newSingleThreadExecutor(task -> daemon("pool-worker", task));
                pool.submit(() -> {}).get();
                pool.submit(() -> open(loader(), "InThreadLocal")).get();
                fix = () -> pool.submit(() -> close(watched, "InThreadLocal")).get();
                break;
            case "timer":
                timer();
                break;
            case "driver":
                Class.forName("java.sql.DriverManager");
                plugin("Driver");
                break;
            case "hooks":
                hooks();
                break;
            case "class-value":
                plugin("InClassValue");
                break;
            case "primitive-class-value":
                plugin("InPrimitiveClassValue");
                break;
            case "empty-array":
                holder = Array.newInstance(loader().loadClass("Plain"), 0);
                break;
            case "unlinked-class":
                holder = loader().loadClass("Plain");
                break;
            case "method-handle":
                holder = MethodHandles.publicLookup()
                        .unreflect(loader().loadClass("Plain").getMethod("fail"));
                break;
            case "exception":
                holder = ((Callable<?>) loader().create("Plain")).call();
                break;
            case "other-loader":
                otherLoader();
                break;
            case "running-method":
                runningMethod();
                break;
            case "call-site":
                callSite();
                break;
            case "weak-map":
                weakMap();
                break;
            case "soft":
                holder = new SoftReference<>(victim());
                break;
            case "virtual-thread":
                virtualThread();
                break;
            default:
                throw new IllegalArgumentException(name);
        }
    }

    private static PluginLoader loader() throws Exception {
        PluginLoader loader = new PluginLoader();
        watched = new WeakReference<>(loader);
        return loader;
    }

    private static Victim victim() {
        Victim victim = new Victim();
        watched = new WeakReference<>(victim);
        return victim;
    }

    private static Void open(PluginLoader loader, String plugin) throws Exception {
        ((Runnable) loader.create(plugin)).run();
        return null;
    }

    private static Void close(WeakReference<Object> loader, String plugin) throws Exception {
        ((AutoCloseable) ((PluginLoader) loader.get()).create(plugin)).close();
        return null;
    }

    private static void plugin(String name) throws Exception {
        open(loader(), name);
        fix = () -> close(watched, name);
    }

    private static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        return thread;
    }

    private static void join(String name) throws InterruptedException {
        for (Thread thread : Thread.getAllStackTraces().keySet()) {
            if (thread.getName().equals(name)) {
                thread.join();
            }
        }
    }

    private static void timer() throws Exception {
        Thread.currentThread().setContextClassLoader(loader());
        Timer timer = new Timer("plugin-timer", true);
        Thread.currentThread().setContextClassLoader(null);
        holder = timer;
        fix = () -> {
            ((Timer) holder).cancel();
            holder = null;
            join("plugin-timer");
        };
    }

    private static void hooks() throws Exception {
        List<WeakReference<Object>> loaders = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            open(loader(), "Hook");
            loaders.add(watched);
        }
        fix = () -> {
            for (WeakReference<Object> loader : loaders) {
                close(loader, "Hook");
            }
        };
    }

    /** A loader that has forgotten the loader from which it once took a class. */
    private static void otherLoader() throws Exception {
        loader();
        ClassLoader borrower = new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) throws ClassNotFoundException {
                return ((ClassLoader) watched.get()).loadClass(name);
            }
        };
        Class.forName("Plain", false, borrower);
        holder = borrower;
    }

    /** A thread waits in a method, and no frame refers to anything of that method's loader. */
    private static void runningMethod() throws Exception {
        holder = loader().create("Waiter");
        daemon("waiter", () -> take().run()).start();
        ENTERED.await();
        fix = () -> {
            RELEASED.countDown();
            join("waiter");
        };
    }

    private static Runnable take() {
        Runnable task = (Runnable) holder;
        holder = null;
        return task;
    }

    /** Called by the JVM to link the call site that {@link CallSiteClass} writes. */
    public static MutableCallSite link(MethodHandles.Lookup lookup, String name, MethodType type) {
        MutableCallSite site = new MutableCallSite(returning(victim()));
        WeakReference<MutableCallSite> weakSite = new WeakReference<>(site);
        fix = () -> weakSite.get().setTarget(returning(null));
        return site;
    }

    private static MethodHandle returning(Object value) {
        return MethodHandles.constant(Object.class, value);
    }

    private static void callSite() throws Exception {
        Class<?> linked = CallSiteClass.define();
        linked.getMethod("call").invoke(null);
        holder = linked;
    }

    private static void weakMap() {
        Map<Victim, Object[]> map = new WeakHashMap<>();
        Victim key = victim();
        map.put(key, new Object[] {key});
        holder = map;
        fix = () -> map.values().forEach(value -> value[0] = null);
    }

    private static void virtualThread() throws Exception {
        Runnable task = () -> {
            Victim local = victim();
            while (RELEASED.getCount() > 0) {
                LockSupport.park();
            }
            local.other = null;
        };
        Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        thread.setName("parked");
        while (thread.getState() != Thread.State.WAITING) {
            Thread.yield();
        }
        holder = thread;
        fix = () -> {
            RELEASED.countDown();
            LockSupport.unpark(thread);
            thread.join();
        };
    }
}
