<set name="carts" max-objects="0"><objects class="shop.Cart"/></set>
