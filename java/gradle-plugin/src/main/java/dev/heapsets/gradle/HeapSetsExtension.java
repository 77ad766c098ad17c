package dev.heapsets.gradle;

import org.gradle.api.file.ConfigurableFileCollection;
import org.gradle.api.provider.ListProperty;
import org.gradle.api.provider.SetProperty;

/** The {@code heapsets} block of a project or a test task. A task's sets and options add to the project's. */
public interface HeapSetsExtension {
    /**
     * Names set files.
     *
     * @return the files
     */
    ConfigurableFileCollection getSets();

    /**
     * Names set files on the class path of the tests.
     *
     * @return names such as {@code shop/leaks.xml}
     */
    ListProperty<String> getClassPathSets();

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
     * Names test tasks that run without the agent and the check. This is a list of names and not a switch on each task.
     * In the Kotlin DSL, a {@code heapsets} block inside a task refers to the project's extension, so a switch there
     * would turn off every check.
     *
     * @return the tasks' names
     */
    SetProperty<String> getExcludedTasks();
}
