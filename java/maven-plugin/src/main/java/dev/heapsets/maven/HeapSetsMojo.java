package dev.heapsets.maven;

import dev.heapsets.internal.BuildFailure;
import dev.heapsets.internal.Library;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.maven.plugin.AbstractMojo;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugins.annotations.Parameter;
import org.apache.maven.project.MavenProject;

/** What all goals share. */
abstract class HeapSetsMojo extends AbstractMojo {
    /** The key, in the plugin's context, of the time at which this build set up the agent. */
    static final String PREPARE_TIME = "prepareTime";
    /** The key of the sets that it was given. */
    static final String SETS = "sets";

    @Parameter(defaultValue = "${project}", readonly = true, required = true)
    MavenProject project;

    /** Where each test JVM writes its report. */
    @Parameter(defaultValue = "${project.build.directory}/heapsets")
    File reportsDirectory;

    /** The property that the agent's arguments are added to. */
    @Parameter(defaultValue = "argLine")
    String propertyName;

    /** Runs the tests without the agent, and checks nothing. */
    @Parameter(property = "heapsets.skip")
    private boolean skip;

    /** With {@code skip}, a platform that has no library builds without the checks. */
    @Parameter(property = "heapsets.unsupported")
    private String unsupported;

    @Override
    public final void execute() throws MojoExecutionException, MojoFailureException {
        try {
            if (skip) {
                getLog().info("Skipped. The tests are not checked for memory leaks.");
                skipped();
            } else if ("skip".equals(unsupported) && !Library.isBundled()) {
                getLog().warn(Library.missing() + " Its checks are skipped.");
                skipped();
            } else {
                run();
            }
        } catch (BuildFailure e) {
            throw new MojoFailureException(e.getMessage());
        } catch (IOException | UncheckedIOException e) {
            throw new MojoExecutionException(e.toString(), e);
        }
    }

    abstract void run() throws IOException, BuildFailure, MojoFailureException;

    /** Called instead of {@link #run()} when the goal is skipped. */
    void skipped() throws BuildFailure {}

    @SuppressWarnings("unchecked")
    void remember(String key, Object value) {
        getPluginContext().put(key, value);
    }

    long recall(String key, long otherwise) {
        Object value = getPluginContext().get(key);
        return value == null ? otherwise : ((Number) value).longValue();
    }
}
