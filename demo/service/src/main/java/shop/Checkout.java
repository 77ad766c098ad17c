package shop;

import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.stereotype.Service;

/** Turns a cart into a purchase. */
@Service
class Checkout {
    /** The database is on the heap, so its table must have a limit. */
    private static final int KEPT_PURCHASES = 50;

    /** The receipts by session, so that a request that is sent twice does not buy twice. */
    private static final Map<String, Receipt> IDEMPOTENCY = new ConcurrentHashMap<>();

    private final Purchases purchases;
    private final Prices prices;
    private final Payments payments;
    private final Invoices invoices;
    private final MeterRegistry meters;
    private final Leaks leaks;

    Checkout(Purchases purchases, Prices prices, Payments payments, Invoices invoices, MeterRegistry meters,
            Leaks leaks) {
        this.purchases = purchases;
        this.prices = prices;
        this.payments = payments;
        this.invoices = invoices;
        this.meters = meters;
        this.leaks = leaks;
    }

    Receipt buy(String session, String customer, Cart cart) throws IOException {
        Receipt receipt = IDEMPOTENCY.computeIfAbsent(session, key -> pay(customer, cart));
        invoices.print(receipt);
        AuditTrail.add(customer + " made purchase " + receipt.purchase());
        // The leak: a tag with ever new values makes a new meter for each request.
        String tag = leaks.on() ? Long.toString(receipt.purchase()) : "any";
        meters.counter("shop.revenue", "purchase", tag).increment(receipt.cents());
        return receipt;
    }

    void forget(String session) {
        // The leak: nothing is ever removed from the map.
        if (!leaks.on()) {
            IDEMPOTENCY.remove(session);
        }
    }

    private Receipt pay(String customer, Cart cart) {
        Prices.Quote quote = prices.open(cart);
        try {
            Purchase purchase = payments.take(customer, () -> purchases.save(new Purchase(customer, quote.cents)));
            purchases.deleteUpTo(purchase.id - KEPT_PURCHASES);
            return new Receipt(purchase.id, customer, purchase.cents);
        } finally {
            prices.close(quote);
        }
    }
}
