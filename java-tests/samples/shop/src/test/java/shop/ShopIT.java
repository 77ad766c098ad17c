package shop;

class ShopIT extends Visit {}
