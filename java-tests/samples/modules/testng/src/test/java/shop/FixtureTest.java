package shop;

import dev.heapsets.junit.NoLeaks;
import org.testng.annotations.AfterMethod;
import org.testng.annotations.BeforeMethod;
import org.testng.annotations.Test;

/** Its tests are checked from before their set-up until after their clean-up. */
@NoLeaks(Invoice.class)
public class FixtureTest {
    private Invoice fixture;
    private boolean isCancelled;

    /** Makes the object that may leak. */
    @BeforeMethod
    public void open() {
        fixture = new Invoice();
    }

    /** The check comes after this. */
    @AfterMethod
    public void end() {
        if (isCancelled) {
            fixture.cancel();
        } else {
            fixture.close();
        }
    }

    /** Has the planted leak. */
    @Test
    public void first() {
        isCancelled = true;
    }

    /** Runs although the test before it has leaked. */
    @Test(priority = 1)
    public void second() {
        isCancelled = false;
    }
}
