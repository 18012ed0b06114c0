package io.github.featreg;

import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.logging.Level;

/**
 * Counts a router's reads, misses, errors and time by feature. With {@link Featreg.Builder#replay} it samples ids too.
 *
 * <p>It is safe for concurrent use. The read runs on the caller's thread, and its result or exception comes back as it
 * is. Counting throws nothing, does no I/O, and never waits for another read or for featreg.
 */
public final class ReadCounter {
    private final Tallies features;
    private final Sampler sampler;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    /** The sampler may be null. */
    ReadCounter(Tallies features, Sampler sampler) {
        this.features = features;
        this.sampler = sampler;
    }

    /**
     * Runs a read and counts it. A value that is absent or null is a miss. If the read throws, every value is an error,
     * unless it was interrupted or cancelled: then nothing is counted. Features that featreg lacks are passed over.
     *
     * @param <F> the type of a feature's id, such as Long or Integer
     * @param <R> the result: id to feature id to value
     * @param <E> what the read throws
     * @param ids the assembled ids that are asked for
     * @param featureIds the features that are asked for
     * @param read the router's own read
     * @return what the read returned
     * @throws E what the read threw
     */
    public <F extends Number, R extends Map<String, ? extends Map<F, ?>>, E extends Exception> R count(
            Collection<String> ids, Collection<F> featureIds, Read<R, E> read) throws E {
        return this.<F, R, E>count(ids, featureIds, failures -> read.run());
    }

    /**
     * Is for a read that goes on when one of its sources fails. It names that source's features, whose absent values
     * are then errors and not misses.
     *
     * @param <F> the type of a feature's id, such as Long or Integer
     * @param <R> the result: id to feature id to value
     * @param <E> what the read throws
     * @param ids the assembled ids that are asked for
     * @param featureIds the features that are asked for
     * @param read the router's own read
     * @return what the read returned
     * @throws E what the read threw
     */
    public <F extends Number, R extends Map<String, ? extends Map<F, ?>>, E extends Exception> R count(
            Collection<String> ids, Collection<F> featureIds, PartialRead<R, E> read) throws E {
        Failures failures = new Failures();
        long began = System.nanoTime();
        R result;
        try {
            result = read.run(failures);
        } catch (Throwable thrown) {
            if (!wasCalledOff(thrown)) {
                failures.all = true;
                record(ids, featureIds, null, failures, began);
            }
            throw thrown;
        }
        record(ids, featureIds, result, failures, began);
        return result;
    }

    /** A caller that has given up says nothing about the store. */
    private static boolean wasCalledOff(Throwable thrown) {
        return thrown instanceof InterruptedException
                || thrown instanceof CancellationException
                || Thread.currentThread().isInterrupted();
    }

    private void record(Collection<String> ids, Collection<? extends Number> featureIds,
            Map<String, ? extends Map<?, ?>> result, Failures failures, long began) {
        long micros = TimeUnit.NANOSECONDS.toMicros(System.nanoTime() - began);
        try {
            if (!ids.isEmpty()) {
                add(ids.toArray(new String[0]), featureIds.toArray(new Number[0]), result, failures, micros);
            }
        } catch (RuntimeException e) { // from the site's collections, as when another thread changes one
            if (hasWarned.compareAndSet(false, true)) {
                Log.withoutText(Level.WARNING, "cannot count a read; this is logged once", e);
            }
        }
    }

    private void add(String[] ids, Number[] featureIds, Map<String, ? extends Map<?, ?>> result, Failures failures,
            long micros) {
        int[] found = result == null ? new int[featureIds.length] : countValues(ids, featureIds, result);
        Set<Long> failed = failures.toSet();
        long[] known = new long[featureIds.length];
        int knownCount = 0;
        for (int i = 0; i < featureIds.length; i++) {
            Tally tally = featureIds[i] == null ? null : features.of(featureIds[i].longValue());
            if (tally == null) {
                continue;
            }
            long featureId = featureIds[i].longValue();
            int absent = ids.length - found[i];
            int errors = failures.all || failed.contains(featureId) ? absent : 0;
            tally.addCall(found[i], absent - errors, errors, 0, micros);
            known[knownCount++] = featureId;
        }
        if (sampler != null && knownCount > 0) {
            sampler.offer(ids, Arrays.copyOf(known, knownCount));
        }
    }

    private static int[] countValues(String[] ids, Number[] featureIds, Map<String, ? extends Map<?, ?>> result) {
        int[] found = new int[featureIds.length];
        for (String id : ids) {
            Map<?, ?> values = result.get(id);
            if (values == null) {
                continue;
            }
            for (int i = 0; i < featureIds.length; i++) {
                if (values.get(featureIds[i]) != null) {
                    found[i]++;
                }
            }
        }
        return found;
    }

    /**
     * A router's own read.
     *
     * @param <R> its result
     * @param <E> what it throws
     */
    @FunctionalInterface
    public interface Read<R, E extends Exception> {
        /**
         * Reads.
         *
         * @return the values
         * @throws E if the whole read fails
         */
        R run() throws E;
    }

    /**
     * A router's own read, of which a part can fail.
     *
     * @param <R> its result
     * @param <E> what it throws
     */
    @FunctionalInterface
    public interface PartialRead<R, E extends Exception> {
        /**
         * Reads.
         *
         * @param failures takes the features that could not be read
         * @return the values
         * @throws E if the whole read fails
         */
        R run(Failures failures) throws E;
    }

    /** The features that one read could not get. Any thread may add to it until the read returns. */
    public static final class Failures {
        private final Queue<Long> featureIds = new ConcurrentLinkedQueue<>();
        private boolean all;

        private Failures() {}

        /**
         * Notes that a feature's source failed.
         *
         * @param featureId the feature's id
         */
        public void add(long featureId) {
            featureIds.add(featureId);
        }

        private Set<Long> toSet() {
            return featureIds.isEmpty() ? Collections.emptySet() : new HashSet<>(featureIds);
        }
    }
}
