package shop;

import java.util.concurrent.atomic.AtomicLong;
import org.springframework.stereotype.Repository;

@Repository
class Ledger implements Orders {
    private final AtomicLong total = new AtomicLong();

    @Override
    public Order save(Order order) {
        total.addAndGet(order.price());
        return order;
    }
}
