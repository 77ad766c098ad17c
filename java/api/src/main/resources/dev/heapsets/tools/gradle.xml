<sets>
  <!-- Gradle gives each thread that prints a stream of its own, in a ThreadLocal that it drops after the last test. -->
  <ignore reason="Gradle's worker keeps a stream for each thread that has printed">
    <or>
      <ref set="entries"/>
      <reachable-objects>
        <from><ref set="entries"/></from>
        <object-filter><objects class="java.lang.ThreadLocal"/></object-filter>
      </reachable-objects>
    </or>
  </ignore>
  <set name="entries" report="false">
    <objects class="java.lang.ThreadLocal$ThreadLocalMap$Entry">
      <where field="value.out" instance-of="org.gradle.*"/>
    </objects>
  </set>

  <ignore reason="the class loaders of Gradle's worker">
    <or>
      <objects class="worker.org.gradle.*ClassLoader"/>
      <objects class="java.lang.ClassLoader"><where field="parent" instance-of="worker.org.gradle.*"/></objects>
    </or>
  </ignore>
</sets>
