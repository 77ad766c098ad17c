package shop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.stereotype.Service;

/** A bean that makes objects of its own when it starts. */
@Service
class Prices {
    private static final List<Price> STANDARD = List.of(new Price(5), new Price(7), new Price(9));

    private final Map<String, Price> offers = new HashMap<>(Map.of("tea", new Price(3)));

    int of(String item) {
        return offers.getOrDefault(item, STANDARD.get(0)).cents();
    }

    record Price(int cents) {}
}
