package dev.heapsets.gradle;

import dev.heapsets.internal.Skipping;
import org.gradle.api.Action;
import org.gradle.api.Plugin;
import org.gradle.api.Project;
import org.gradle.api.Task;
import org.gradle.api.tasks.testing.Test;

/**
 * Gives every test JVM the agent. The check is the last action of the test task itself, so that a run that broke a
 * budget is neither up to date nor cached.
 */
public final class HeapSetsPlugin implements Plugin<Project> {
    private static final String NAME = "heapsets";

    @Override
    public void apply(Project project) {
        HeapSetsExtension shared = project.getExtensions().create(NAME, HeapSetsExtension.class);
        project.getTasks().withType(Test.class).configureEach(test -> {
            HeapSetsExtension own = test.getExtensions().create(NAME, HeapSetsExtension.class);

            TestAgent agent = project.getObjects().newInstance(TestAgent.class);
            for (HeapSetsExtension extension : new HeapSetsExtension[] {shared, own}) {
                agent.getSets().from(extension.getSets());
                agent.getClassPathSets().addAll(extension.getClassPathSets());
                agent.getPredefined().addAll(extension.getPredefined());
                agent.getOptions().addAll(extension.getOptions());
            }
            String name = test.getName();
            agent.getEnabled().set(shared.getExcludedTasks().zip(own.getExcludedTasks(),
                    (ofProject, ofTask) -> !ofProject.contains(name) && !ofTask.contains(name)));
            agent.getUnsupported().set(project.getProviders().systemProperty(TestAgent.UNSUPPORTED));
            agent.getSkip().set(project.getProviders().systemProperty(Skipping.PROPERTY));
            agent.getReports().set(project.getLayout().getBuildDirectory().dir("reports/heapsets/" + name));

            test.getJvmArgumentProviders().add(agent);
            test.doFirst("prepare heapsets", new Prepare());
            test.doLast("check heapsets", new Check());
        });
    }

    /** This is a class because older versions of Gradle cannot fingerprint a lambda for up-to-date checks. */
    private static final class Prepare implements Action<Task> {
        @Override
        public void execute(Task test) {
            TestAgent.of((Test) test).prepare((Test) test);
        }
    }

    private static final class Check implements Action<Task> {
        @Override
        public void execute(Task test) {
            TestAgent.of((Test) test).check((Test) test);
        }
    }
}
