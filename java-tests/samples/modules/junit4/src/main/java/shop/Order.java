package shop;

import java.util.ArrayList;
import java.util.List;

final class Order {
    static final List<Order> OPEN = new ArrayList<>();
    static final List<Order> ARCHIVE = new ArrayList<>();

    Order() {
        OPEN.add(this);
    }

    void close() {
        OPEN.remove(this);
    }

    void cancel() {
        if (!Boolean.getBoolean("shop.bug")) {
            close();
        }
    }
}
