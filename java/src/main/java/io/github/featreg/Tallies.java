package io.github.featreg;

import com.google.gson.JsonArray;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.function.Supplier;

/** The tallies of one kind of item. Only items of the catalog have one, so no caller can make them grow. */
final class Tallies {
    final Kind kind;
    private final Supplier<Catalog> catalog;
    private final ConcurrentMap<Long, Tally> byId = new ConcurrentHashMap<>();
    private volatile boolean enabled;

    Tallies(Kind kind, Supplier<Catalog> catalog) {
        this.kind = kind;
        this.catalog = catalog;
    }

    /** Returns false if they were enabled already. */
    boolean enable() {
        if (enabled) {
            return false;
        }
        enabled = true;
        return true;
    }

    boolean isEnabled() {
        return enabled;
    }

    /** Returns null for an item that does not exist. */
    Tally of(long id) {
        Tally tally = byId.get(id);
        if (tally != null || !exists(id)) {
            return tally;
        }
        Tally added = new Tally();
        Tally raced = byId.putIfAbsent(id, added);
        return raced == null ? added : raced;
    }

    /** Takes up to so many rows for a report, and forgets the items that have gone. One thread calls it. */
    JsonArray take(int maxRows) {
        JsonArray rows = new JsonArray();
        for (Map.Entry<Long, Tally> item : byId.entrySet()) {
            if (rows.size() == maxRows) {
                break;
            }
            JsonArray row = item.getValue().take(item.getKey());
            if (row != null) {
                rows.add(row);
            }
            if (!exists(item.getKey())) {
                byId.remove(item.getKey());
            }
        }
        return rows;
    }

    private boolean exists(long id) {
        Catalog current = catalog.get();
        return current != null && current.has(kind, id);
    }
}
