package example;

import com.google.gson.JsonParser;

/** A row of t_feature_config. */
final class Feature {
    final long id;
    final long sourceId;
    /** Null if feature_config names none. The feature then has no values, and the others still load. */
    final String field;

    Feature(long id, long sourceId, String config) {
        this.id = id;
        this.sourceId = sourceId;
        this.field = fieldOf(config);
    }

    private static String fieldOf(String config) {
        try {
            return JsonParser.parseString(config).getAsJsonObject().get("field").getAsString();
        } catch (RuntimeException e) {
            return null;
        }
    }
}
