package shop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.heapsets.junit.NoLeaks;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.web.client.RestClient;

@SpringBootTest(webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT, properties = "server.address=127.0.0.1")
@NoLeaks(classes = "shop.*")
class ServerTest {
    private final RestClient client;

    ServerTest(@Value("${local.server.port}") int port) {
        client = RestClient.create("http://127.0.0.1:" + port);
    }

    @Test
    void serves() {
        assertTrue(client.post().uri("/orders/tea").retrieve().body(String.class).contains("tea"));
    }
}
