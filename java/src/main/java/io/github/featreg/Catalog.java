package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;

/** The rows of the three tables at one moment. It is immutable, and its maps are in order of id. */
public final class Catalog {
    final Cursor cursor;
    private final Map<Kind, SortedMap<Long, Row>> tables;
    private final Map<String, FeatureSet> setsByName = new HashMap<>();

    private Catalog(Cursor cursor, Map<Kind, SortedMap<Long, Row>> tables) throws DigestException {
        long digest = 0;
        for (SortedMap<Long, Row> table : tables.values()) {
            digest += table.values().stream().mapToLong(Row::digest).sum();
        }
        if (digest != cursor.digest) {
            throw new DigestException(cursor);
        }
        this.cursor = cursor;
        this.tables = tables;
        for (Row row : tables.get(Kind.FEATURE_SET).values()) {
            FeatureSet set = new FeatureSet(row);
            setsByName.put(set.name(), set);
        }
    }

    static Catalog ofSnapshot(byte[] json) throws DigestException {
        RawJson snapshot = RawJson.of(json);
        Map<Kind, SortedMap<Long, Row>> tables = new EnumMap<>(Kind.class);
        for (Kind kind : Kind.values()) {
            tables.put(kind, tableOf(kind, snapshot));
        }
        return new Catalog(new Cursor(snapshot.get("cursor").text()), tables);
    }

    /** Reads one of the lists of rows that a snapshot has, and a replay's work too. */
    static SortedMap<Long, Row> tableOf(Kind kind, RawJson lists) {
        SortedMap<Long, Row> table = new TreeMap<>();
        for (RawJson json : lists.get(kind.plural).elements()) {
            Row row = new Row(kind, json);
            table.put(row.id(), row);
        }
        return table;
    }

    /** Returns the catalog after a delta. It shares the rows, and the tables that the delta leaves alone. */
    Catalog with(byte[] json) throws DigestException {
        RawJson delta = RawJson.of(json);
        Map<Kind, SortedMap<Long, Row>> next = new EnumMap<>(tables);
        for (RawJson op : delta.get("ops").elements()) {
            Kind kind = Kind.named(op.get("kind").text());
            if (next.get(kind) == tables.get(kind)) {
                next.put(kind, new TreeMap<>(tables.get(kind)));
            }
            long id = op.get("id").number();
            if ("delete".equals(op.get("op").text())) {
                next.get(kind).remove(id);
            } else {
                next.get(kind).put(id, new Row(kind, op.get("value")));
            }
        }
        return new Catalog(new Cursor(delta.get("cursor").text()), next);
    }

    /** Writes what {@link #ofSnapshot} reads. */
    void writeTo(OutputStream out) throws IOException {
        out.write(("{\"revision\":" + cursor.revision + ",\"cursor\":\"" + cursor.text + "\"").getBytes(UTF_8));
        for (Kind kind : Kind.values()) {
            out.write((",\"" + kind.plural + "\":[").getBytes(UTF_8));
            boolean isFirst = true;
            for (Row row : tables.get(kind).values()) {
                if (!isFirst) {
                    out.write(',');
                }
                isFirst = false;
                row.writeTo(out);
            }
            out.write(']');
        }
        out.write('}');
    }

    boolean has(Kind kind, long id) {
        return tables.get(kind).containsKey(id);
    }

    /**
     * Returns the revision.
     *
     * @return the last one that changed what this router is sent
     */
    public long revision() {
        return cursor.revision;
    }

    /**
     * Says whether the router is in a canary.
     *
     * @return the change that the catalog has on top of its revision, if any
     */
    public OptionalLong canary() {
        return cursor.canary == 0 ? OptionalLong.empty() : OptionalLong.of(cursor.canary);
    }

    /**
     * Returns {@code t_feature_datasource}.
     *
     * @return its rows by {@code source_id}
     */
    public Map<Long, Row> datasources() {
        return Collections.unmodifiableMap(tables.get(Kind.DATASOURCE));
    }

    /**
     * Returns {@code t_feature_config}.
     *
     * @return its rows by {@code feature_id}
     */
    public Map<Long, Row> features() {
        return Collections.unmodifiableMap(tables.get(Kind.FEATURE));
    }

    /**
     * Returns {@code t_feature_register}.
     *
     * @return its rows by {@code register_id}
     */
    public Map<Long, Row> registrations() {
        return Collections.unmodifiableMap(tables.get(Kind.REGISTRATION));
    }

    /**
     * Returns the feature sets, which only {@link Featreg.Builder#withFeatureSets} asks for.
     *
     * @return the sets by their exact names, in no order
     */
    public Map<String, FeatureSet> featureSets() {
        return Collections.unmodifiableMap(setsByName);
    }

    /** Names the revision, and shows no rows. */
    @Override
    public String toString() {
        return "Catalog[" + cursor + "]";
    }
}
