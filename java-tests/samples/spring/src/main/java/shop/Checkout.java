package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.springframework.stereotype.Service;

@Service
class Checkout {
    private static final boolean BUG = Boolean.getBoolean("shop.bug");
    private static final List<Order> REFUNDS = new ArrayList<>();
    private static final ThreadLocal<Order> CURRENT = new ThreadLocal<>();

    private final List<Order> gifts = new ArrayList<>();
    private final List<ExecutorService> printers = new ArrayList<>();
    private final Orders orders;
    private final Prices prices;

    Checkout(Orders orders, Prices prices) {
        this.orders = orders;
        this.prices = prices;
    }

    Order buy(String item) {
        return orders.save(new Order(item, prices.of(item)));
    }

    void refund(String item) {
        keep(buy(item), REFUNDS);
    }

    void give(String item) {
        keep(buy(item), gifts);
    }

    void reserve(String item) {
        CURRENT.set(buy(item));
        if (!BUG) {
            CURRENT.remove();
        }
    }

    boolean print() throws InterruptedException {
        ExecutorService printer = Executors.newFixedThreadPool(1);
        keep(printer, printers);
        printer.shutdown();
        return printer.awaitTermination(1, TimeUnit.MINUTES);
    }

    private static <T> void keep(T object, List<T> list) {
        if (BUG) {
            list.add(object);
        }
    }
}
