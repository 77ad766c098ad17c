<objcts class="shop.Session"/>
