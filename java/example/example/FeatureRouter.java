package example;

import io.github.featreg.ReadCounter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.logging.Logger;

/** Groups features by source, reads the sources in parallel, and merges their answers. */
final class FeatureRouter {
    private static final int LIMIT_SECONDS = 45;

    private final ExecutorService threads = Executors.newFixedThreadPool(32);
    private final FeatureConfig config;
    private final SourceFactory factory;
    private final ReadCounter reads;

    FeatureRouter(FeatureConfig config, SourceFactory factory, ReadCounter reads) {
        this.reads = reads;
        this.config = config;
        this.factory = factory;
    }

    /** Returns id to feature id to value. What a store lacks is left out, and so is a source that fails. */
    Map<String, Map<Long, String>> getFeatureBatch(List<String> ids, List<Long> featureIds)
            throws InterruptedException {
        return reads.count(ids, featureIds, failures -> read(ids, featureIds, failures::add));
    }

    /** Tells onFailure each feature whose source has failed. */
    Map<String, Map<Long, String>> read(List<String> ids, List<Long> featureIds, LongConsumer onFailure)
            throws InterruptedException {
        FeatureConfig.Tables tables = config.tables();
        List<List<Feature>> groups = groupBySource(tables, featureIds);
        List<Callable<List<Map<Long, String>>>> jobs = new ArrayList<>();
        for (List<Feature> group : groups) {
            DataSource source = tables.sources.get(group.get(0).sourceId);
            jobs.add(() -> factory.open(source).read(ids, group));
        }
        List<Future<List<Map<Long, String>>>> answers = threads.invokeAll(jobs, LIMIT_SECONDS, TimeUnit.SECONDS);

        Map<String, Map<Long, String>> merged = new HashMap<>();
        for (int g = 0; g < groups.size(); g++) {
            try {
                List<Map<Long, String>> rows = answers.get(g).get();
                for (int i = 0; i < ids.size(); i++) {
                    merged.computeIfAbsent(ids.get(i), id -> new HashMap<>()).putAll(rows.get(i));
                }
            } catch (ExecutionException | CancellationException e) {
                Logger.getLogger("router").warning("cannot read source " + groups.get(g).get(0).sourceId + ": " + e);
                groups.get(g).forEach(feature -> onFailure.accept(feature.id));
            }
        }
        return merged;
    }

    private static List<List<Feature>> groupBySource(FeatureConfig.Tables tables, List<Long> featureIds) {
        Map<Long, List<Feature>> bySource = new HashMap<>();
        for (Long featureId : featureIds) {
            Feature feature = tables.features.get(featureId);
            if (feature != null) {
                bySource.computeIfAbsent(feature.sourceId, id -> new ArrayList<>()).add(feature);
            }
        }
        return new ArrayList<>(bySource.values());
    }
}
