import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;

/**
 * Threads that allocate, start threads, load and drop classes and collect, beside a hundred objects that never change.
 * "work" grants them another spell without waiting for it; "unloaded" counts the classes unloaded.
 */
public final class Bustle {
    static final class Steady {}

    static final Steady[] STEADY = new Steady[100];
    static final Semaphore SPELLS = new Semaphore(0);
    static volatile Object sink;

    private Bustle() {}

    public static void main(String[] args) throws Exception {
        java.util.Arrays.setAll(STEADY, index -> new Steady());
        ExecutorService tasks = tasks();
        for (int i = 0; i < 2; i++) {
            Thread worker = new Thread(() -> work(tasks));
            worker.setDaemon(true);
            worker.start();
        }
        Turns.serve(order -> {
            if (order.equals("unloaded")) {
                return ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
            }
            SPELLS.release(Math.max(0, 4 - SPELLS.availablePermits()));
            return "done";
        });
        System.exit(0);
    }

    private static ExecutorService tasks() throws ReflectiveOperationException {
        try {
            return (ExecutorService) Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (NoSuchMethodException older) {
            return Executors.newCachedThreadPool();
        }
    }

    private static void work(ExecutorService tasks) {
        for (long spell = 0; ; spell++) {
            SPELLS.acquireUninterruptibly();
            try (PluginLoader loader = new PluginLoader()) {
                Callable<?> plugin = (Callable<?>) loader.create("Plain");
                new Thread(() -> sink = new long[200]).start();
                sink = tasks.submit(() -> {
                    for (int i = 0; i < 500; i++) {
                        sink = new WeakReference<>(new Object[] {plugin, new long[200]});
                        if (i % 100 == 0) {
                            Thread.yield();
                        }
                    }
                    return plugin.call();
                }).get();
            } catch (Exception unexpected) {
                System.out.println(unexpected);
            }
            if (spell % 40 == 0) {
                System.gc();
            }
        }
    }
}
