package io.github.featreg;

/** The kinds of item, with their names in the protocol. */
enum Kind {
    DATASOURCE("datasource", "source_id"),
    FEATURE("feature", "feature_id"),
    REGISTRATION("registration", "register_id"),
    FEATURE_SET("featureset", "featureset_id");

    final String singular;
    final String plural;
    final String idColumn;

    Kind(String singular, String idColumn) {
        this.singular = singular;
        this.plural = singular + "s";
        this.idColumn = idColumn;
    }

    static Kind named(String singular) {
        for (Kind kind : values()) {
            if (kind.singular.equals(singular)) {
                return kind;
            }
        }
        throw RawJson.malformed();
    }
}
