/** Waits in a frame that has no further use for its receiver. */
public final class Waiter implements Runnable {
    @Override
    public void run() {
        Leaks.ENTERED.countDown();
        try {
            Leaks.RELEASED.await();
        } catch (InterruptedException unexpected) {
            throw new IllegalStateException(unexpected);
        }
    }
}
