package dev.heapsets.maven;

import org.apache.maven.plugins.annotations.LifecyclePhase;
import org.apache.maven.plugins.annotations.Mojo;
import org.apache.maven.plugins.annotations.ResolutionScope;

/** Like {@code check}, but after the integration tests. It checks the test JVMs that have run since the last check. */
@Mojo(name = "check-integration", defaultPhase = LifecyclePhase.VERIFY,
        requiresDependencyResolution = ResolutionScope.TEST, threadSafe = true)
public final class CheckIntegrationMojo extends CheckMojo {}
