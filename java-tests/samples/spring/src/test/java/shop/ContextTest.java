package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.junit.NoLeaks;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.annotation.DirtiesContext;

@NoLeaks(classes = "shop.*")
@SpringBootTest
@TestMethodOrder(MethodOrderer.MethodName.class)
class ContextTest {
    private final Order expected = new Order("tea", 3);

    @Autowired
    private Checkout checkout;

    /** It is the first test, so the context is loaded for it. */
    @Test
    void gives() {
        checkout.give("tea");
    }

    @Test
    @DirtiesContext(methodMode = DirtiesContext.MethodMode.BEFORE_METHOD)
    void needsANewContext() {
        assertEquals(expected, checkout.buy("tea"));
    }

    @Test
    void prints() throws InterruptedException {
        assertTrue(checkout.print());
    }
}
