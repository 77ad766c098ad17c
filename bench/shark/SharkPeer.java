import java.io.File;
import java.util.Collections;
import shark.HeapAnalysis;
import shark.HeapAnalysisSuccess;
import shark.HeapAnalyzer;
import shark.LeakingObjectFinder;
import shark.MetadataExtractor;
import shark.OnAnalysisProgressListener;

/** Has Shark find the root path and the retained size of one order in a heap dump. */
public final class SharkPeer {
    private SharkPeer() {}

    @SuppressWarnings("deprecation") // The replacement is not meant to be called from Java.
    public static void main(String[] args) {
        LeakingObjectFinder oneOrder = graph -> Collections.singleton(
                graph.findClassByName("Heaps$Order").getInstances().iterator().next().getObjectId());
        HeapAnalysis analysis = new HeapAnalyzer(OnAnalysisProgressListener.Companion.getNO_OP())
                .analyze(new File(args[0]), oneOrder, Collections.emptyList(), true, Collections.emptyList(),
                        MetadataExtractor.Companion.getNO_OP(), null);
        if (!(analysis instanceof HeapAnalysisSuccess) || ((HeapAnalysisSuccess) analysis).getApplicationLeaks().isEmpty()) {
            throw new IllegalStateException(analysis.toString());
        }
    }
}
