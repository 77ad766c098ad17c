package shop;

import java.util.ArrayList;
import java.util.List;

final class Cart {
    static final List<Cart> OPEN = new ArrayList<>();

    Cart() {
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
