package shop;

import dev.heapsets.junit.NoLeaks;
import dev.heapsets.junit.NoLeaksRule;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TestRule;
import org.junit.rules.TestWatcher;
import org.junit.rules.Timeout;

/** JUnit 4 needs its tests to be public. */
@NoLeaks(classes = "shop.*")
public class OrderTest {
    @Rule
    public final NoLeaksRule noLeaks = new NoLeaksRule(this);
    @Rule
    public final TestRule watcher = new TestWatcher() {};
    @Rule
    public final TestRule timeout = Timeout.seconds(600);
    private final Order fixture = new Order();

    /** The check comes after this. */
    @After
    public void closeFixture() {
        fixture.close();
    }

    /** Has a known leak. */
    @Test
    public void archives() {
        Order.ARCHIVE.add(fixture);
    }

    /** Has the planted leak. */
    @Test
    public void cancels() {
        new Order().cancel();
    }
}
