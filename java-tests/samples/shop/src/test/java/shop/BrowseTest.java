package shop;

class BrowseTest extends Visit {}
