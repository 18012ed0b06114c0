package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.stream.IntStream;

/** Builds what the feed would send. JSON is written with single quotes. */
final class Fixtures {
    private Fixtures() {}

    static byte[] bytes(String json) {
        return json.replace('\'', '"').getBytes(UTF_8);
    }

    static String feature(String field) {
        return "{'feature_id':1,'feature_config':{'field':'" + field + "'}}";
    }

    static String cursor(int revision, String field) {
        return String.format("%d-%016x", revision, new Row(Kind.FEATURE, RawJson.of(bytes(feature(field)))).digest());
    }

    static String snapshot(int revision, String field) {
        return "{'cursor':'" + cursor(revision, field) + "','features':[" + feature(field) + "]}";
    }

    static String delta(String cursor, String field) {
        String put = "{'op':'put','kind':'feature','id':1,'value':" + feature(field) + "}";
        return "{'cursor':'" + cursor + "','ops':[" + put + "]}";
    }

    /** Returns a catalog with feature 1. */
    static Catalog catalog() throws IOException {
        return Catalog.ofSnapshot(bytes(snapshot(1, "a")));
    }

    static String[] ids(int from, int to) {
        return IntStream.range(from, to).mapToObj(user -> "u_" + user).toArray(String[]::new);
    }
}
