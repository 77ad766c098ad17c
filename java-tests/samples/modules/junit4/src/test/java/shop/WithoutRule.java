package shop;

import dev.heapsets.junit.NoLeaks;
import org.junit.Test;

/** Surefire runs it only if it is named. */
@NoLeaks(Order.class)
public class WithoutRule {
    /** Goes unchecked. */
    @Test
    public void closes() {
        new Order().close();
    }
}
