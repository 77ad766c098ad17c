package dev.heapsets.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Like {@code check}, for the JVMs that have run since: those of Failsafe. */
@Mojo(name = "check-integration", defaultPhase = LifecyclePhase.VERIFY,
        requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
public final class CheckIntegrationMojo extends CheckMojo {
    @Override
    TestPlugin testPlugin() {
        return TestPlugin.FAILSAFE;
    }
}
