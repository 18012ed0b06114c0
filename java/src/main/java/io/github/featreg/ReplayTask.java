package io.github.featreg;

import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One item to read both ways, with its ids and its counts so far. */
final class ReplayTask {
    final Side before;
    final Side after;
    private final RawJson task;
    private final Map<Effect, Integer> counts = new EnumMap<>(Effect.class);
    private String cause;

    ReplayTask(RawJson task, Rows rowsBefore, Rows rowsAfter) {
        this.task = task;
        this.before = new Side(task.get("before"), rowsBefore);
        this.after = new Side(task.get("after"), rowsAfter);
    }

    /**
     * Takes ids from each of the task's samples in turn. None repeats on either side, or the counts could be those
     * of a single value. With too few it takes none.
     */
    void draw(Samples samples, long most) {
        List<List<Pair>> offered = new ArrayList<>();
        for (RawJson sample : task.get("samples").elements()) {
            offered.add(pairsOf(sample, samples));
        }
        int longest = offered.stream().mapToInt(List::size).max().orElse(0);
        Set<String> takenBefore = new HashSet<>();
        Set<String> takenAfter = new HashSet<>();
        for (int i = 0; i < longest; i++) {
            for (List<Pair> pairs : offered) {
                if (i >= pairs.size() || size() == most) {
                    continue;
                }
                Pair pair = pairs.get(i);
                boolean repeatsBefore = before.source != null && takenBefore.contains(pair.before);
                boolean repeatsAfter = after.source != null && takenAfter.contains(pair.after);
                if (!repeatsBefore && !repeatsAfter) {
                    takenBefore.add(pair.before);
                    takenAfter.add(pair.after);
                    before.ids.add(pair.before);
                    after.ids.add(pair.after);
                }
            }
        }
        if (size() < Samples.MIN_IDS) {
            before.ids.clear();
            after.ids.clear();
        }
    }

    private static List<Pair> pairsOf(RawJson sample, Samples samples) {
        Swap swap = new Swap(sample);
        List<Pair> pairs = new ArrayList<>();
        for (String id : samples.idsOf(sample.get("id").number())) {
            String swapped = swap.apply(id);
            if (swapped != null) {
                pairs.add(new Pair(id, swapped));
            }
        }
        return pairs;
    }

    int size() {
        return before.ids.size();
    }

    /** Is equal for tasks that read the same ids from the same sources, and so can share their reads. */
    List<Object> likeness() {
        return Arrays.asList(before.source, before.ids, after.source, after.ids);
    }

    void count(Effect effect, Reading lastAfter) {
        counts.merge(effect, 1, Integer::sum);
        if (effect == Effect.FAILED) {
            cause = lastAfter.cause;
        }
    }

    JsonObject result() {
        boolean isEnough = size() - countOf(Effect.UNREAD) >= Samples.MIN_IDS;
        if (!isEnough) {
            counts.keySet().removeIf(effect -> effect != Effect.UNREAD);
        }
        JsonObject result = new JsonObject();
        result.addProperty("kind", task.get("kind").text());
        result.addProperty("id", task.get("id").number());
        result.addProperty("keys", isEnough ? size() - countOf(Effect.UNREAD) : 0);
        result.addProperty("same", countOf(Effect.SAME) + countOf(Effect.EMPTY) + countOf(Effect.MOVING));
        result.addProperty("changed", countOf(Effect.CHANGED));
        result.addProperty("lost", countOf(Effect.LOST));
        result.addProperty("gained", countOf(Effect.GAINED));
        result.addProperty("failed", countOf(Effect.FAILED));
        result.addProperty("empty", countOf(Effect.EMPTY));
        result.addProperty("moving", countOf(Effect.MOVING));
        result.addProperty("unread", countOf(Effect.UNREAD));
        if (countOf(Effect.FAILED) > 0) {
            result.addProperty("cause", cause);
        }
        return result;
    }

    private int countOf(Effect effect) {
        return counts.getOrDefault(effect, 0);
    }

    /** The rows of a piece of work, without the change or with it. */
    static final class Rows {
        private final Map<Long, Row> sources;
        private final Map<Long, Row> features;

        Rows(RawJson rows) {
            sources = Catalog.tableOf(Kind.DATASOURCE, rows);
            features = Catalog.tableOf(Kind.FEATURE, rows);
        }
    }

    /** One of the two ways in which a task is read. Its rows are null if the item does not exist on this side. */
    static final class Side {
        final Row source;
        final Row feature;
        final List<String> ids = new ArrayList<>();

        Side(RawJson read, Rows rows) {
            source = read.isNull() ? null : rows.sources.get(read.get("source_id").number());
            feature = read.isNull() ? null : rows.features.get(read.get("feature_id").number());
        }
    }

    private static final class Pair {
        final String before;
        final String after;

        Pair(String before, String after) {
            this.before = before;
            this.after = after;
        }
    }
}
