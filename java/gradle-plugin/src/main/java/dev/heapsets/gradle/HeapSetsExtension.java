package dev.heapsets.gradle;

import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.Property;

/** The {@code heapsets} block of a project or a test task. A task's sets and options add to the project's. */
public interface HeapSetsExtension {
    /**
     * Names set files.
     *
     * @return the files
     */
    ConfigurableFileCollection getSets();

    /**
     * Names predefined sets.
     *
     * @return names such as {@code lostui}
     */
    ListProperty<String> getPredefined();

    /**
     * Gives more agent options.
     *
     * @return options such as {@code paths=10}, one in each element
     */
    ListProperty<String> getOptions();

    /**
     * Turns the agent and the check on or off.
     *
     * @return true by default
     */
    Property<Boolean> getEnabled();
}
