package io.github.featreg;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * Counts how a calling app's reads end, by registration and by feature set. That shows a wrong prefix or
 * {@code map_func}, which the router cannot see.
 *
 * <pre>{@code
 * try (ConversionCounter.Call call = conversions.begin(set)) {
 *     Double clicks = call.convert(500231, text, Double::valueOf);
 * }
 * }</pre>
 *
 * <p>It is safe for concurrent use. Counting throws nothing, does no I/O, and never waits for featreg.
 */
public final class ConversionCounter {
    private final Tallies registrations;
    private final Tallies sets;

    ConversionCounter(Tallies registrations, Tallies sets) {
        this.registrations = registrations;
        this.sets = sets;
    }

    /**
     * Begins to count one request for some registrations.
     *
     * @return a call, which counts once it is closed
     */
    public Call begin() {
        return new Call(null);
    }

    /**
     * Begins to count one request for a feature set. Its reads count for the set too.
     *
     * @param set a set of the catalog
     * @return a call, which counts once it is closed
     */
    public Call begin(FeatureSet set) {
        return new Call(set);
    }

    /** The reads of one request. It is for one thread at a time. */
    public final class Call implements AutoCloseable {
        private final FeatureSet set;
        private final Map<Long, Outcomes> byRegistration = new HashMap<>();

        private Call(FeatureSet set) {
            this.set = set;
        }

        /**
         * Converts one value, and counts it as found, missing or unconvertible. What the function throws is counted,
         * and then thrown as it is.
         *
         * @param <T> the converted type
         * @param registerId the registration that was read
         * @param text what the router returned, or null for a miss
         * @param mapFunc the registration's conversion. It is not called for a miss
         * @return the converted value, or null for a miss
         */
        public <T> T convert(long registerId, String text, Function<? super String, ? extends T> mapFunc) {
            Outcomes outcomes = outcomesOf(registerId);
            if (text == null) {
                outcomes.misses++;
                return null;
            }
            T value;
            try {
                value = mapFunc.apply(text);
            } catch (Throwable thrown) {
                outcomes.unconvertible++;
                throw thrown;
            }
            outcomes.found++;
            return value;
        }

        /**
         * Counts one value that could not be read, as when the router failed.
         *
         * @param registerId the registration that was asked for
         */
        public void failed(long registerId) {
            outcomesOf(registerId).errors++;
        }

        /** Adds the call to the next report. Registrations that featreg lacks are passed over. */
        @Override
        public void close() {
            Outcomes total = new Outcomes();
            byRegistration.forEach((id, outcomes) -> {
                outcomes.addTo(registrations.of(id));
                total.add(outcomes);
            });
            if (set != null && !byRegistration.isEmpty()) {
                total.addTo(sets.of(set.id()));
            }
            byRegistration.clear();
        }

        private Outcomes outcomesOf(long registerId) {
            return byRegistration.computeIfAbsent(registerId, id -> new Outcomes());
        }
    }

    private static final class Outcomes {
        long found;
        long misses;
        long errors;
        long unconvertible;

        void add(Outcomes more) {
            found += more.found;
            misses += more.misses;
            errors += more.errors;
            unconvertible += more.unconvertible;
        }

        void addTo(Tally tally) {
            if (tally != null) {
                tally.addCall(found, misses, errors, unconvertible, 0);
            }
        }
    }
}
