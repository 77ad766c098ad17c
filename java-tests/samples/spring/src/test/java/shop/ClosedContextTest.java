package shop;

import dev.heapsets.junit.NoLeaks;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestComponent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.test.annotation.DirtiesContext;

@NoLeaks(classes = "shop.*")
@SpringBootTest
@Import(ClosedContextTest.Subscriber.class)
@DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)
class ClosedContextTest {
    private static final List<Subscriber> SUBSCRIBERS = new ArrayList<>();

    /** The check is all of the test. */
    @Test
    void startsAndStops() {}

    @TestComponent
    static class Subscriber {
        private final ApplicationContext context;

        Subscriber(ApplicationContext context) {
            this.context = context;
            if (Boolean.getBoolean("shop.bug")) {
                SUBSCRIBERS.add(this);
            }
        }
    }
}
