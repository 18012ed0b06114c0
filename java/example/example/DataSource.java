package example;

/** A row of t_feature_datasource. */
final class DataSource {
    static final int REDIS_CLUSTER = 3;

    final long id;
    final long type;
    /** JSON that names a clientId. */
    final String config;

    DataSource(long id, long type, String config) {
        this.id = id;
        this.type = type;
        this.config = String.valueOf(config);
    }

    boolean readsLike(DataSource other) {
        return other != null && type == other.type && config.equals(other.config);
    }
}
