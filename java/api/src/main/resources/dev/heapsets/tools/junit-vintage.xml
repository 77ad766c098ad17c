<sets>
  <ignore reason="JUnit Vintage leaves an empty queue in a ThreadLocal for each test class">
    <or>
      <ref set="entries"/>
      <reachable-objects>
        <from><ref set="entries"/></from>
        <object-filter><objects class="java.lang.ThreadLocal$SuppliedThreadLocal"/></object-filter>
      </reachable-objects>
    </or>
  </ignore>
  <set name="entries" report="false">
    <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry">
      <where field="value" instance-of="java.util.ArrayDeque"/>
      <where field="value.head" equals="0"/>
      <where field="value.tail" equals="0"/>
    </objects>
  </set>
</sets>
