<sets>
  <ignore class="org.springframework.test.*" field="testInstance" reason="Spring keeps the last test instance"/>
  <ignore class="ch.qos.logback.core.ContextBase" field="objectMap" reason="Spring Boot keeps its last environment in Logback"/>

  <!-- The cache of contexts is not ignored as a whole, because a bean that keeps a test's objects is a real leak.
       So is a context that stays after it was closed. -->
  <ignore reason="made with a Spring context, which later tests share">
    <and>
      <reachable-objects>
        <from>
          <and>
            <objects class="org.springframework.context.support.AbstractApplicationContext">
              <where field="closed.value" equals="0"/>
            </objects>
            <generation name="*: since the start of the set-up"/>
          </and>
        </from>
      </reachable-objects>
      <generation name="*: since the start of the set-up"/>
    </and>
  </ignore>
</sets>
