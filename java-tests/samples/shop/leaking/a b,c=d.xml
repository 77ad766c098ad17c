<set name="sessions" max-objects="0"><objects class="shop.Session"/></set>
