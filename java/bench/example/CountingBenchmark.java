package example;

import static java.util.stream.Collectors.toList;

import io.github.featreg.Featreg;
import io.github.featreg.ReadCounter;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Measures what counting and sampling add to the example router's read of 100 ids by all the catalog's features. It is
 * connected to a registry, and samples and reports as in production. Its arguments are the folder of client files, how
 * many users the store has, and how many seconds to measure for, after as many of warming up.
 *
 * <p>Plain and counted reads take turns in random order, so a noisy machine disturbs both alike. The means of two
 * noisy series hide a small difference, so it also times the counting alone, within each counted read.
 */
public final class CountingBenchmark {
    private static final int IDS = 100;

    private final FeatureRouter router;
    private final ReadCounter counter;
    private final List<Long> featureIds;
    private final int users;
    private long innerNanos;

    private CountingBenchmark(FeatureRouter router, ReadCounter counter, List<Long> featureIds, int users) {
        this.router = router;
        this.counter = counter;
        this.featureIds = featureIds;
        this.users = users;
    }

    public static void main(String[] args) throws Exception {
        SourceFactory factory = new SourceFactory(Paths.get(args[0]));
        FeatureConfig config = new FeatureConfig(null, factory);
        Featreg.Builder builder = Featreg.builder(System.getenv("FEATREG_URL"), System.getenv("FEATREG_TOKEN"))
                .name("benchmark")
                .replay((source, features, ids) ->
                        factory.open(Main.sourceOf(source)).read(ids, Main.featuresOf(features)), 3);
        try (Featreg featreg = builder.follow(catalog -> config.use(
                catalog.datasources().values().stream().map(Main::sourceOf).collect(toList()),
                Main.featuresOf(catalog.features().values())))) {
            List<Long> featureIds = new ArrayList<>();
            for (long id : featreg.awaitCatalog(Duration.ofMinutes(1)).features().keySet()) {
                featureIds.add(id); // boxed anew, as a request's are
            }
            ReadCounter counter = featreg.readCounter();
            FeatureRouter router = new FeatureRouter(config, factory, counter);
            CountingBenchmark benchmark = new CountingBenchmark(router, counter, featureIds, Integer.parseInt(args[1]));
            Duration length = Duration.ofSeconds(Long.parseLong(args[2]));
            benchmark.measure(length);
            System.out.println(benchmark.measure(length));
        }
        System.exit(0); // the router's threads are no daemons
    }

    /** Returns the medians of a plain read, a counted one and the counting alone, in microseconds. */
    private String measure(Duration length) throws InterruptedException {
        List<Long> plain = new ArrayList<>();
        List<Long> counted = new ArrayList<>();
        List<Long> counting = new ArrayList<>();
        long end = System.nanoTime() + length.toNanos();
        while (System.nanoTime() - end < 0) {
            List<String> ids = randomIds();
            boolean isCounted = ThreadLocalRandom.current().nextBoolean();
            long began = System.nanoTime();
            Map<String, Map<Long, String>> values =
                    isCounted ? counter.count(ids, featureIds, () -> timedRead(ids)) : timedRead(ids);
            long nanos = System.nanoTime() - began;
            if (values.get(ids.get(0)).isEmpty()) {
                throw new IllegalStateException("the store has no values");
            }
            (isCounted ? counted : plain).add(nanos);
            if (isCounted) {
                counting.add(nanos - innerNanos);
            }
        }
        return String.format(Locale.ROOT, "%.1f %.1f %.1f", median(plain), median(counted), median(counting));
    }

    private Map<String, Map<Long, String>> timedRead(List<String> ids) throws InterruptedException {
        long began = System.nanoTime();
        Map<String, Map<Long, String>> values = router.read(ids, featureIds, featureId -> {});
        innerNanos = System.nanoTime() - began;
        return values;
    }

    private List<String> randomIds() {
        int first = ThreadLocalRandom.current().nextInt(users);
        String[] ids = new String[IDS];
        Arrays.setAll(ids, i -> "u_" + (first + i) % users);
        return Arrays.asList(ids);
    }

    private static double median(List<Long> nanos) {
        nanos.sort(null);
        return nanos.get(nanos.size() / 2) / 1000.0;
    }
}
