<sets>
  <ignore class="org.springframework.test.*" field="testInstance" reason="Spring keeps the last test instance"/>

  <!-- The cache of contexts is not ignored as a whole, because a bean that keeps a test's objects is a real leak. -->
  <ignore reason="made with a Spring context, which later tests share">
    <and>
      <reachable-objects>
        <from>
          <and>
            <objects class="org.springframework.context.ApplicationContext"/>
            <generation name="*: since the start of the set-up"/>
          </and>
        </from>
      </reachable-objects>
      <generation name="*: since the start of the set-up"/>
    </and>
  </ignore>
</sets>
