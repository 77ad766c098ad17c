<set name="typo" max-objects="0"><objects class="shop.Sesion"/></set>
