import java.io.FileInputStream;
import java.lang.ref.SoftReference;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Inflater;

/** Leaks what costs more than its size on the heap: class loaders, threads, native memory and native handles. */
final class GrowingResources implements Growing.Work {
    private static final int PER_ROUND = 5;
    private static final int BUFFER_BYTES = 1 << 20;

    static final class Callback {}

    private final List<Class<?>> plugins = new ArrayList<>();
    private final List<SoftReference<Class<?>>> introspected = new ArrayList<>();
    private final Definer proxies = new Definer(null);
    private final List<ByteBuffer> frames = new ArrayList<>();
    private final List<FileInputStream> uploads = new ArrayList<>();

    private final boolean leaks;
    private int requests;

    GrowingResources(boolean leaks) {
        this.leaks = leaks;
        System.load(System.getProperty("library"));
    }

    private static native void callBack(Object callback, boolean deletesReference);

    @Override
    public void round(int number) throws Exception {
        for (int count = 0; count < PER_ROUND; count++) {
            requests++;
            defineClasses();
            startThreads();
            useNativeResources();
        }
    }

    private void defineClasses() {
        Class<?> plugin = new Definer(null).define(Definer.classFile("Plugin", Definer.OBJECT));
        Class<?> bean = new Definer(null).define(Definer.classFile("Bean", Definer.OBJECT));
        if (leaks) {
            plugins.add(plugin);
            introspected.add(new SoftReference<>(bean));
            proxies.define(Definer.classFile("Proxy" + requests, Definer.OBJECT));
        }
    }

    private void startThreads() throws Exception {
        Thread poller = new Thread(this::poll, "poller-" + requests);
        poller.setDaemon(true);
        poller.start();
        settle(poller);
        for (Method method : Thread.class.getMethods()) {
            if (method.getName().equals("startVirtualThread")) {
                settle((Thread) method.invoke(null, (Runnable) this::awaitReply));
            }
        }
    }

    /** Waits until a thread has parked for ever, or has ended. */
    private void settle(Thread thread) throws InterruptedException {
        if (!leaks) {
            thread.join();
        }
        while (leaks && LockSupport.getBlocker(thread) != this || thread.getState() == Thread.State.RUNNABLE) {
            Thread.yield();
        }
    }

    private void poll() {
        while (leaks) {
            LockSupport.park(this);
        }
    }

    private void awaitReply() {
        while (leaks) {
            LockSupport.park(this);
        }
    }

    private void useNativeResources() throws Exception {
        // Only the two slices are kept, and both lead to the same native memory.
        ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);
        FileInputStream upload = new FileInputStream(System.getProperty("library"));
        Inflater inflater = new Inflater();
        if (leaks) {
            frames.add(buffer.slice());
            frames.add(buffer.slice());
            uploads.add(upload);
        } else {
            upload.close();
            inflater.end();
        }
        callBack(new Callback(), !leaks);
    }
}
