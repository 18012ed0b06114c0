package example;

import static java.util.stream.Collectors.toList;

import io.github.featreg.Featreg;
import io.github.featreg.Row;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** Starts the example router. docs/recipes/add-a-java-router.md lists its system properties. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws Exception {
        SourceFactory factory = new SourceFactory(Paths.get(System.getProperty("clients", "clients")));
        FeatureConfig config = new FeatureConfig(System.getProperty("jdbc"), factory);
        Featreg.Builder builder = Featreg.builder(System.getenv("FEATREG_URL"), System.getenv("FEATREG_TOKEN"))
                .name(System.getProperty("name", "router-1"))
                .label("zone", System.getProperty("zone", "east"));
        builder.replay(
                (source, features, ids) -> factory.open(sourceOf(source)).read(ids, featuresOf(features)),
                DataSource.REDIS_CLUSTER);
        Featreg featreg;
        if (System.getProperty("jdbc") != null) {
            config.reloadNowAndEveryFiveMinutes();
            featreg = builder.reloadOnRelease(config::reload);
        } else {
            builder.cacheFile(Paths.get(System.getProperty("cache", "catalog.json")));
            featreg = builder.follow(catalog -> config.use(
                    catalog.datasources().values().stream().map(Main::sourceOf).collect(toList()),
                    featuresOf(catalog.features().values())));
            featreg.awaitCatalog(Duration.ofMinutes(1));
        }
        Runtime.getRuntime().addShutdownHook(new Thread(featreg::close));
        FeatureRouter router = new FeatureRouter(config, factory, featreg.readCounter());
        RouterServer.serve(router, Integer.getInteger("port", 8081));
    }

    static DataSource sourceOf(Row row) {
        return new DataSource(row.id(), row.getLong("source_type"), row.getString("source_config"));
    }

    static List<Feature> featuresOf(Collection<Row> rows) {
        return rows.stream()
                .map(row -> new Feature(row.id(), row.getLong("source_id"), row.getString("feature_config")))
                .collect(toList());
    }
}
