package io.github.featreg;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;

/** All that has been counted since the last report. */
final class Counts {
    /** The most rows of one kind that a report may have. */
    static final int MAX_ROWS = 50_000;

    final Tallies features;
    final Tallies registrations;
    final Tallies sets;
    private final List<Tallies> all;

    Counts(Supplier<Catalog> catalog) {
        features = new Tallies(Kind.FEATURE, catalog);
        registrations = new Tallies(Kind.REGISTRATION, catalog);
        sets = new Tallies(Kind.FEATURE_SET, catalog);
        all = Arrays.asList(registrations, sets, features);
    }

    /** A router that does not count must not say that it has read nothing. */
    boolean areKept() {
        return all.stream().anyMatch(Tallies::isEnabled);
    }

    /** Returns a report's counts, with up to so many rows of each kind. The rest stay for the next. */
    JsonObject take(int maxRows) {
        JsonObject counts = new JsonObject();
        for (Tallies tallies : all) {
            if (tallies.isEnabled()) {
                counts.add(tallies.kind.plural, tallies.take(maxRows));
            }
        }
        if (rowsIn(counts) > 0) {
            counts.addProperty("id", UUID.randomUUID().toString());
        }
        return counts;
    }

    static int rowsIn(JsonObject counts) {
        int rows = 0;
        for (Map.Entry<String, JsonElement> member : counts.entrySet()) {
            rows += member.getValue().isJsonArray() ? member.getValue().getAsJsonArray().size() : 0;
        }
        return rows;
    }
}
