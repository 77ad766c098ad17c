/** Stores itself in its own thread-local. */
public final class InThreadLocal implements Runnable, AutoCloseable {
    private static final ThreadLocal<Object> CURRENT = new ThreadLocal<>();

    @Override
    public void run() {
        CURRENT.set(this);
    }

    @Override
    public void close() {
        CURRENT.remove();
    }
}
