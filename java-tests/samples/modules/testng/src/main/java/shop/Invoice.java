package shop;

import java.util.ArrayList;
import java.util.List;

final class Invoice {
    static final List<Invoice> OPEN = new ArrayList<>();

    Invoice() {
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
