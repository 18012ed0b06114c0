package example;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;
import java.util.logging.Logger;

/** The router's copy of its two tables. */
final class FeatureConfig {
    private final String jdbcUrl;
    private final SourceFactory factory;
    private volatile Tables tables = new Tables(Collections.emptyList(), Collections.emptyList());

    FeatureConfig(String jdbcUrl, SourceFactory factory) {
        this.jdbcUrl = jdbcUrl;
        this.factory = factory;
    }

    Tables tables() {
        return tables;
    }

    void reloadNowAndEveryFiveMinutes() throws SQLException, IOException {
        reload();
        Executors.newSingleThreadScheduledExecutor().scheduleAtFixedRate(this::reloadOrLog, 5, 5, TimeUnit.MINUTES);
    }

    private void reloadOrLog() {
        try {
            reload();
        } catch (SQLException | IOException | RuntimeException e) {
            Logger.getLogger("router").log(Level.WARNING, "cannot reload the tables", e);
        }
    }

    synchronized void reload() throws SQLException, IOException {
        List<DataSource> sources = new ArrayList<>();
        List<Feature> features = new ArrayList<>();
        try (Connection db = DriverManager.getConnection(jdbcUrl); Statement sql = db.createStatement()) {
            ResultSet row = sql.executeQuery("SELECT source_id, source_type, source_config FROM t_feature_datasource");
            while (row.next()) {
                sources.add(new DataSource(row.getLong(1), row.getLong(2), row.getString(3)));
            }
            row = sql.executeQuery("SELECT feature_id, source_id, feature_config FROM t_feature_config");
            while (row.next()) {
                features.add(new Feature(row.getLong(1), row.getLong(2), row.getString(3)));
            }
        }
        use(sources, features);
    }

    /** Swaps the rows in. It keeps the old ones, and throws, if a source that they change cannot be opened. */
    synchronized void use(List<DataSource> sources, List<Feature> features) throws IOException {
        for (DataSource source : sources) {
            DataSource old = tables.sources.get(source.id);
            if (old != null && !source.readsLike(old)) {
                factory.open(source);
            }
        }
        tables = new Tables(sources, features);
    }

    /** Both tables by id. They are never modified. */
    static final class Tables {
        final Map<Long, DataSource> sources = new HashMap<>();
        final Map<Long, Feature> features = new HashMap<>();

        Tables(List<DataSource> sourceRows, List<Feature> featureRows) {
            sourceRows.forEach(source -> sources.put(source.id, source));
            featureRows.forEach(feature -> features.put(feature.id, feature));
        }
    }
}
