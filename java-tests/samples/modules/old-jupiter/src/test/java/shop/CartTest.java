package shop;

import dev.heapsets.junit.NoLeaks;
import org.junit.jupiter.api.Test;

@NoLeaks(classes = "shop.*")
class CartTest {
    private final Cart fixture = new Cart();

    @Test
    void cancels() {
        fixture.cancel();
    }
}
