package shop;

import static org.mockito.Mockito.when;
import static org.springframework.test.web.servlet.request.MockMvcRequestBuilders.post;
import static org.springframework.test.web.servlet.result.MockMvcResultMatchers.jsonPath;

import dev.heapsets.junit.NoLeaks;
import org.junit.jupiter.api.RepeatedTest;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.context.bean.override.mockito.MockitoBean;
import org.springframework.test.web.servlet.MockMvc;

@WebMvcTest
@NoLeaks(classes = "shop.*")
class WebTest {
    @MockitoBean
    private Checkout checkout;

    @Autowired
    private MockMvc web;

    @RepeatedTest(2)
    void posts() throws Exception {
        when(checkout.buy("tea")).thenReturn(new Order("tea", 4));
        web.perform(post("/orders/tea")).andExpect(jsonPath("price").value(4));
    }
}
