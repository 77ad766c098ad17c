package shop;

import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;

/** Takes payments, and reports each one that is still open after a day. */
@Service
class Payments implements AutoCloseable {
    private final ScheduledThreadPoolExecutor timeouts = new ScheduledThreadPoolExecutor(1);

    Payments(Leaks leaks) {
        // The leak: by default, a cancelled task stays in the executor's queue until its time comes.
        timeouts.setRemoveOnCancelPolicy(!leaks.on());
    }

    Purchase take(String customer, Supplier<Purchase> payment) {
        Future<?> timeout = timeouts.schedule(() -> System.err.println(customer + " has not paid"), 1, TimeUnit.DAYS);
        try {
            return payment.get();
        } finally {
            timeout.cancel(false);
        }
    }

    @Override
    public void close() {
        timeouts.shutdownNow();
    }
}
