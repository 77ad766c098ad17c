package shop

import org.junit.Assert.assertEquals
import org.junit.Test

/** A JUnit 4 test that knows nothing of heapsets. */
class VintageTest {
    @Test
    fun prices() {
        assertEquals(Price(3), Prices.of("tea"))
    }
}
