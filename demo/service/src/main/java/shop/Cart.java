package shop;

import java.util.ArrayList;
import java.util.List;

/** What a customer has chosen. It lives in the HTTP session. */
final class Cart {
    record Item(long product, long cents) {}

    private final List<Item> items = new ArrayList<>();

    synchronized int add(Item item) {
        items.add(item);
        return items.size();
    }

    synchronized long cents() {
        return items.stream().mapToLong(Item::cents).sum();
    }
}
