package shop;

record Order(String item, int price) {}
