package shop;

import static dev.heapsets.HeapSets.assertCollectable;
import static dev.heapsets.HeapSets.assertNoGrowth;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.mockito.ArgumentMatchers.any;
import static org.mockito.Mockito.mock;
import static org.mockito.Mockito.mockConstruction;
import static org.mockito.Mockito.spy;
import static org.mockito.Mockito.verify;
import static org.mockito.Mockito.when;

import dev.heapsets.junit.NoLeaks;
import java.lang.ref.WeakReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.mockito.ArgumentCaptor;
import org.mockito.InjectMocks;
import org.mockito.Mock;
import org.mockito.MockedConstruction;
import org.mockito.Spy;
import org.mockito.junit.jupiter.MockitoExtension;

@NoLeaks(classes = "shop.*")
@ExtendWith(MockitoExtension.class)
class MockitoTest {
    @Mock
    private Orders orders;
    @Spy
    private Prices prices;
    @InjectMocks
    private Checkout checkout;

    @Test
    void callsAMock() {
        assertNull(new Checkout(mock(Orders.class), new Prices()).buy("tea"));
    }

    @Test
    void stubs() {
        when(orders.save(any())).thenReturn(new Order("cake", 1));
        assertEquals("cake", checkout.buy("tea").item());
    }

    @Test
    void answers() {
        when(orders.save(any())).thenAnswer(call -> call.getArgument(0));
        assertEquals(3, checkout.buy("tea").price());
    }

    @Test
    void throwsFromAMock() {
        when(orders.save(any())).thenThrow(new IllegalStateException());
        assertThrows(IllegalStateException.class, () -> checkout.buy("tea"));
    }

    @Test
    void captures() {
        ArgumentCaptor<Order> saved = ArgumentCaptor.forClass(Order.class);
        checkout.buy("tea");
        verify(orders).save(saved.capture());
        assertEquals(3, saved.getValue().price());
    }

    @Test
    void spies() {
        Ledger ledger = spy(new Ledger());
        new Checkout(ledger, prices).buy("tea");
        verify(ledger).save(new Order("tea", 3));
    }

    @Test
    void mocksAConstructor() {
        try (MockedConstruction<Ledger> ledgers = mockConstruction(Ledger.class)) {
            new Checkout(new Ledger(), prices).buy("tea");
            assertEquals(1, ledgers.constructed().size());
        }
    }

    @Test
    void whatAMockRecordsIsCollectable() {
        when(orders.save(any())).thenAnswer(call -> call.getArgument(0));
        assertCollectable(new WeakReference<>(checkout.buy("tea")));
    }

    @Test
    void whatAMockRecordsIsNoGrowth() {
        assertNoGrowth(() -> checkout.buy("tea"));
    }

    @Test
    void refunds() {
        when(orders.save(any())).thenAnswer(call -> call.getArgument(0));
        checkout.refund("tea");
    }

    @Test
    void reserves() {
        when(orders.save(any())).thenAnswer(call -> call.getArgument(0));
        checkout.reserve("tea");
    }
}
