package shop;

interface Orders {
    Order save(Order order);
}
