package io.github.featreg;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Some of the ids that each feature was lately asked for, in memory only.
 *
 * <p>Each feature has a pool of the ids with the lowest ranks, and a rank is a hash. So a hot id counts once, every id
 * has the same chance, and features that are read together hold the same ids, which a replay can read together.
 */
final class Samples {
    static final long MAX_BYTES = 48 << 20;
    /** Counts of fewer ids would say too much about each. */
    static final int MIN_IDS = 20;

    private static final int MAX_IDS = 200;
    private static final int MAX_MINUTES = 10;
    // About what these take, besides an id's characters.
    private static final int POOL_BYTES = 160;
    private static final int ENTRY_BYTES = 32;
    private static final int ID_BYTES = 120;
    private static final Comparator<Entry> BY_RANK = Comparator.comparingLong(entry -> entry.id.rank);

    private final long maxBytes;
    private final Map<Long, Pool> pools = new ConcurrentHashMap<>();
    private volatile int minute;

    // The rest is guarded by this, and so are the pools' entries.
    /** Has one copy of each id, however many pools hold it. */
    private final Map<String, Id> held = new HashMap<>();
    private int capacity = MAX_IDS;
    private long bytes;

    Samples(long maxBytes) {
        this.maxBytes = maxBytes;
    }

    int minute() {
        return minute;
    }

    /** Returns the highest rank that a feature's pool would take. It takes no lock. */
    long highestWantedBy(long featureId) {
        Pool pool = pools.get(featureId);
        return pool == null ? Long.MAX_VALUE : pool.highestWanted;
    }

    /** Lists the features that have enough ids for a replay. */
    synchronized List<Long> features() {
        return pools.keySet().stream().filter(id -> pools.get(id).entries.size() >= MIN_IDS).collect(toList());
    }

    /** Returns a feature's ids by rank, so that any first part of them is a fair sample too. */
    synchronized List<String> idsOf(long featureId) {
        Pool pool = pools.get(featureId);
        if (pool == null) {
            return Collections.emptyList();
        }
        return pool.entries.stream().map(entry -> entry.id.text).collect(toList());
    }

    synchronized void add(List<Id> ids, long[] featureIds) {
        ids.sort(Comparator.comparingLong(id -> id.rank));
        for (long featureId : featureIds) {
            if (bytes < maxBytes && !pools.containsKey(featureId)) {
                pools.put(featureId, new Pool());
                bytes += POOL_BYTES;
                makeRoom();
            }
            Pool pool = pools.get(featureId);
            for (int i = 0; pool != null && i < ids.size() && ids.get(i).rank <= pool.highestWanted; i++) {
                offer(pool, ids.get(i));
                makeRoom();
            }
        }
    }

    /** Drops the ids that nobody has asked for lately. */
    synchronized void endMinute() {
        minute++;
        if (bytes < maxBytes / 2) {
            capacity = Math.min(capacity * 4 / 3, MAX_IDS);
        }
        pools.forEach((featureId, pool) -> {
            pool.entries.stream().filter(this::isOld).forEach(this::release);
            pool.entries.removeIf(this::isOld);
            trim(pool);
            pool.entries.trimToSize();
            if (pool.entries.isEmpty()) {
                pools.remove(featureId);
                bytes -= POOL_BYTES;
            }
        });
    }

    private boolean isOld(Entry entry) {
        return minute - entry.minute >= MAX_MINUTES;
    }

    private void offer(Pool pool, Id offered) {
        Id id = held.getOrDefault(offered.text, offered);
        Entry entry = new Entry(id, minute);
        int place = Collections.binarySearch(pool.entries, entry, BY_RANK);
        if (place >= 0) {
            if (pool.entries.get(place).id == id) { // and not another id with the same hash
                pool.entries.set(place, entry);
            }
            return;
        }
        if (bytes >= maxBytes) {
            return;
        }
        pool.entries.add(-place - 1, entry);
        bytes += ENTRY_BYTES;
        id.pools++;
        if (id.pools == 1) {
            held.put(id.text, id);
            bytes += id.bytes();
        }
        trim(pool);
    }

    private void trim(Pool pool) {
        List<Entry> entries = pool.entries;
        while (entries.size() > capacity) {
            release(entries.remove(entries.size() - 1));
        }
        pool.highestWanted = entries.size() < capacity ? Long.MAX_VALUE : entries.get(capacity - 1).id.rank;
    }

    private void release(Entry entry) {
        bytes -= ENTRY_BYTES;
        entry.id.pools--;
        if (entry.id.pools == 0) {
            held.remove(entry.id.text);
            bytes -= entry.id.bytes();
        }
    }

    /** Shrinks every pool alike while memory is short. No pool gets too small to be of use. */
    private void makeRoom() {
        while (bytes >= maxBytes && capacity > MIN_IDS) {
            capacity = Math.max(capacity * 3 / 4, MIN_IDS);
            pools.values().forEach(this::trim);
        }
    }

    static final class Id {
        final String text;
        final long rank;
        private int pools;

        Id(String text, long rank) {
            this.text = text;
            this.rank = rank;
        }

        int bytes() {
            return ID_BYTES + Character.BYTES * text.length();
        }
    }

    private static final class Pool {
        final ArrayList<Entry> entries = new ArrayList<>();
        volatile long highestWanted = Long.MAX_VALUE;
    }

    private static final class Entry {
        final Id id;
        /** In which the pool's feature was last asked for the id. */
        final int minute;

        Entry(Id id, int minute) {
            this.id = id;
            this.minute = minute;
        }
    }
}
