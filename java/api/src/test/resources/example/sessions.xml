<objects class="example.Session"/>
