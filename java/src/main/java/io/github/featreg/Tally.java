package io.github.featreg;

import com.google.gson.JsonArray;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * One item's reads since they were last taken. Adding never waits.
 *
 * <p>No counter includes another, and the totals are worked out when they are taken. So a row adds up even if a call
 * is half counted at that moment. Threads are spread over a few stripes of a cache line each. A LongAdder for each
 * counter would grow to kilobytes on a large machine, for every one of thousands of features.
 */
final class Tally {
    private static final int FOUND = 0;
    private static final int MISSES = 1;
    private static final int ERRORS = 2;
    private static final int UNCONVERTIBLE = 3;
    private static final int CALLS_WITH_VALUES = 4;
    private static final int EMPTY_CALLS = 5;
    private static final int MICROS = 6;
    private static final int STRIPE_LENGTH = 8;
    private static final int STRIPES = Integer.highestOneBit(Math.min(Runtime.getRuntime().availableProcessors(), 8));

    private final AtomicLongArray counters = new AtomicLongArray(STRIPES * STRIPE_LENGTH);
    /** Taken from the counters, and not yet in a row. It belongs to the thread that takes. */
    private final long[] taken = new long[STRIPE_LENGTH];

    void addCall(long found, long misses, long errors, long unconvertible, long micros) {
        int stripe = (System.identityHashCode(Thread.currentThread()) & (STRIPES - 1)) * STRIPE_LENGTH;
        add(stripe + FOUND, found);
        add(stripe + MISSES, misses);
        add(stripe + ERRORS, errors);
        add(stripe + UNCONVERTIBLE, unconvertible);
        add(stripe + MICROS, micros);
        add(stripe + (found > 0 ? CALLS_WITH_VALUES : EMPTY_CALLS), 1);
    }

    private void add(int counter, long amount) {
        if (amount != 0) {
            counters.getAndAdd(counter, amount);
        }
    }

    /** Returns a row of a report, or null if there is none to send yet. */
    JsonArray take(long id) {
        for (int i = 0; i < counters.length(); i++) {
            taken[i % STRIPE_LENGTH] += counters.getAndSet(i, 0);
        }
        long reads = taken[FOUND] + taken[MISSES] + taken[ERRORS] + taken[UNCONVERTIBLE];
        long calls = taken[CALLS_WITH_VALUES] + taken[EMPTY_CALLS];
        if (reads == 0 || calls == 0) {
            return null;
        }
        long[] columns = {
            id, reads, taken[MISSES], taken[ERRORS], taken[UNCONVERTIBLE], calls, taken[EMPTY_CALLS], taken[MICROS],
        };
        Arrays.fill(taken, 0);
        JsonArray row = new JsonArray();
        for (long column : columns) {
            row.add(column);
        }
        return row;
    }
}
