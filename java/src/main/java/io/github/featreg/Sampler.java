package io.github.featreg;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Carries ids from the callers' threads to the {@link Samples}. A caller takes no lock: it queues the few ids that a
 * sample might want, and this worker files them. While the queue is full, ids are passed over.
 */
final class Sampler extends Worker {
    private static final long FILE_EVERY_MILLIS = 100;
    private static final long MAX_QUEUED_BYTES = 4 << 20;
    private static final int MAX_ID_CHARS = 1024;
    private static final int SEEN_PLACES = 1 << 16;

    final Samples samples;
    private final long seed = ThreadLocalRandom.current().nextLong();
    private final Queue<Batch> queue = new ConcurrentLinkedQueue<>();
    private final AtomicLong queuedBytes = new AtomicLong();
    /** Marks the ids that were queued in this minute, so that a hot one is queued once. A lost mark costs only time. */
    private final AtomicLongArray seen = new AtomicLongArray(SEEN_PLACES);
    private long minuteBegan = System.nanoTime();

    Sampler(Samples samples) {
        super("sampler", "sample ids");
        this.samples = samples;
    }

    void offer(String[] ids, long[] featureIds) {
        long room = MAX_QUEUED_BYTES - queuedBytes.get();
        if (room <= 0) {
            return;
        }
        long highestWanted = Long.MIN_VALUE;
        long group = samples.minute();
        for (long featureId : featureIds) {
            highestWanted = Math.max(highestWanted, samples.highestWantedBy(featureId));
            group = mix(mix(group) + featureId);
        }
        Batch batch = new Batch(featureIds);
        for (int i = 0; i < ids.length && batch.bytes < room; i++) {
            String id = ids[i];
            if (id == null || id.length() > MAX_ID_CHARS) {
                continue;
            }
            long rank = mix(seed + id.hashCode());
            if (rank <= highestWanted && markSeen(mix(group ^ rank))) {
                batch.add(new Samples.Id(id, rank));
            }
        }
        if (!batch.ids.isEmpty()) {
            queuedBytes.addAndGet(batch.bytes);
            queue.add(batch);
        }
    }

    /** Returns false if the mark was there already. */
    private boolean markSeen(long mark) {
        int place = (int) mark & (SEEN_PLACES - 1);
        if (seen.get(place) == mark) {
            return false;
        }
        seen.lazySet(place, mark);
        return true;
    }

    /** Spreads each bit of a number over all the others. */
    private static long mix(long number) {
        final long goldenRatio = 0x9e3779b97f4a7c15L;
        long mixed = (number + 1) * goldenRatio;
        mixed = (mixed ^ mixed >>> 32) * goldenRatio;
        return mixed ^ mixed >>> 32;
    }

    /** Files what is queued. Room is given back only at the end, so busy callers cannot keep it at work. */
    synchronized void fileQueued() {
        long filed = 0;
        try {
            for (Batch batch = queue.poll(); batch != null; batch = queue.poll()) {
                filed += batch.bytes;
                samples.add(batch.ids, batch.featureIds);
            }
        } finally {
            queuedBytes.addAndGet(-filed);
        }
    }

    @Override
    void step() throws InterruptedException {
        Thread.sleep(FILE_EVERY_MILLIS);
        fileQueued();
        if (System.nanoTime() - minuteBegan >= TimeUnit.MINUTES.toNanos(1)) {
            minuteBegan += TimeUnit.MINUTES.toNanos(1);
            samples.endMinute();
        }
    }

    private static final class Batch {
        final List<Samples.Id> ids = new ArrayList<>();
        final long[] featureIds;
        long bytes;

        Batch(long[] featureIds) {
            this.featureIds = featureIds;
        }

        /** Each id is charged for its features too, so the bound on memory also bounds the work of filing. */
        void add(Samples.Id id) {
            ids.add(id);
            bytes += id.bytes() + (long) Long.BYTES * featureIds.length;
        }
    }
}
