package shop

import dev.heapsets.HeapSets.assertCollectable
import dev.heapsets.junit.NoLeaks
import io.mockk.every
import io.mockk.impl.annotations.InjectMockKs
import io.mockk.impl.annotations.MockK
import io.mockk.junit5.MockKExtension
import io.mockk.mockk
import io.mockk.mockkObject
import io.mockk.slot
import io.mockk.spyk
import io.mockk.unmockkObject
import io.mockk.verify
import java.lang.ref.WeakReference
import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test
import org.junit.jupiter.api.extension.ExtendWith

@NoLeaks(classes = ["shop.*"])
@ExtendWith(MockKExtension::class)
class ShopTest {
    @MockK
    lateinit var orders: Orders

    @InjectMockKs
    lateinit var checkout: Checkout

    @Test
    fun callsARelaxedMock() {
        Checkout(mockk(relaxed = true)).buy("tea")
    }

    @Test
    fun stubs() {
        every { orders.save(any()) } returns Order.FREE
        assertEquals(0, checkout.buy("tea").price.cents)
    }

    @Test
    fun captures() {
        val saved = slot<Order>()
        every { orders.save(capture(saved)) } answers { firstArg() }
        checkout.buy("tea")
        verify { orders.save(saved.captured) }
    }

    @Test
    fun spies() {
        val spy = spyk(Checkout(mockk(relaxed = true)))
        spy.buy("tea")
        verify { spy.buy("tea") }
    }

    @Test
    fun mocksAnObject() {
        mockkObject(Prices)
        every { Prices.of(any()) } returns Price(1)
        assertEquals(1, Prices.of("tea").cents)
        unmockkObject(Prices)
    }

    @Test
    fun usesAFunctionReference() {
        val make: (Int) -> Price = ::Price
        assertEquals(listOf(Price(1)), sequenceOf(1).map(make).toList())
    }

    @Test
    fun prints() {
        println("one line")
    }

    @Test
    fun aScopeFunctionHoldsNothing() {
        val session = Session().let { WeakReference(it) }
        assertCollectable(session)
    }

    @Test
    fun refunds() {
        every { orders.save(any()) } answers { firstArg() }
        checkout.refund("tea")
    }

    @Test
    fun visits() {
        assertCollectable(Session().also(checkout::visit).let { WeakReference(it) })
    }
}
