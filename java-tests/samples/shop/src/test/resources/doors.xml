<set name="doors" max-objects="0"><objects class="shop.Door"/></set>
