import java.util.ArrayList;
import java.util.List;

/** A shop whose sessions subscribe to price changes, and never unsubscribe. */
public final class Shop {
    private static final List<Runnable> PRICE_LISTENERS = new ArrayList<>();

    static final class Session implements AutoCloseable {
        private final long[] cart = new long[128];

        Session() {
            PRICE_LISTENERS.add(this::reprice);
        }

        void reprice() {
            cart[0]++;
        }

        @Override
        public void close() {
            // The leak: the listener stays in the list.
        }
    }

    private Shop() {}

    public static void main(String[] args) {
        for (int customer = 0; customer < 3; customer++) {
            try (Session session = new Session()) {
                session.reprice();
            }
        }
        System.out.println("Three customers came and left.");
    }
}
