<sets>
  <set name="typo" max-objects="0"><objects class="shop.Sesion"/></set>
  <set name="field" max-objects="0"><objects class="java.lang.String"><where field="hush" equals="0"/></objects></set>
</sets>
