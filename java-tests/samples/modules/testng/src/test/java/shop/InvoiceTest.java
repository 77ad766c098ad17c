package shop;

import dev.heapsets.junit.NoLeaks;
import org.testng.annotations.Test;

/** TestNG needs its tests to be public. */
@NoLeaks(classes = "shop.*")
public class InvoiceTest {
    /** Has no leak. */
    @Test(expectedExceptions = Refusal.class)
    public void closes() {
        new Invoice().close();
        throw new Refusal();
    }

    /** Has the planted leak. */
    @Test
    public void cancels() {
        new Invoice().cancel();
    }

    private static final class Refusal extends RuntimeException {}
}
