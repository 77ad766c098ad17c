/** Adds a shutdown hook. */
public final class Hook implements Runnable, AutoCloseable {
    private static final Thread HOOK = new Thread() {};

    @Override
    public void run() {
        Runtime.getRuntime().addShutdownHook(HOOK);
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(HOOK);
    }
}
