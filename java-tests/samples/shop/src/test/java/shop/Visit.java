package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

/** A test that knows nothing of heapsets. Each subclass can have a JVM of its own. */
abstract class Visit {
    @Test
    void aVisitHasACart() {
        Session session = Shop.logIn();
        assertEquals(1000, session.cart.length);
        Shop.logOut(session);
    }
}
