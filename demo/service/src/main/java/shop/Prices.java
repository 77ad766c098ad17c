package shop;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Service;

/** Knows the checkouts in progress, which listen for changes of prices. */
@Service
class Prices {
    /** The price that one checkout has promised. */
    static final class Quote {
        final long cents;

        Quote(long cents) {
            this.cents = cents;
        }
    }

    private final List<Quote> listeners = new CopyOnWriteArrayList<>();
    private final Leaks leaks;

    Prices(Leaks leaks) {
        this.leaks = leaks;
    }

    Quote open(Cart cart) {
        Quote quote = new Quote(cart.cents());
        listeners.add(quote);
        return quote;
    }

    void close(Quote quote) {
        // The leak: a listener is never removed.
        if (!leaks.on()) {
            listeners.remove(quote);
        }
    }
}
