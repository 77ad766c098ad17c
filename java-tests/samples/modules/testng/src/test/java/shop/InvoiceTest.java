package shop;

import dev.heapsets.junit.NoLeaks;
import org.testng.annotations.Test;

/** TestNG needs its tests to be public. */
@NoLeaks(classes = "shop.*")
public class InvoiceTest {
    /** Has no leak. */
    @Test
    public void closes() {
        new Invoice().close();
    }

    /** Has the planted leak. */
    @Test
    public void cancels() {
        new Invoice().cancel();
    }
}
