/** Keeps one object in an array that only the main thread's last field leads to. */
public final class LastVisited implements Thread.UncaughtExceptionHandler {
    static final class Leak {}

    final Object[] leaks = {new Leak()};

    public static void main(String[] args) throws Exception {
        install();
        Turns.serve();
    }

    private static void install() {
        Thread.currentThread().setUncaughtExceptionHandler(new LastVisited());
    }

    @Override
    public void uncaughtException(Thread thread, Throwable failure) {
        System.out.println(failure);
    }
}
