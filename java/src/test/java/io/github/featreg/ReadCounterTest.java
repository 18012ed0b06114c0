package io.github.featreg;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertNull;
import static org.junit.Assert.assertSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.Test;

public class ReadCounterTest {
    private static final List<String> IDS = Arrays.asList("found", "null", "absent");
    private static final List<Integer> FEATURES = Arrays.asList(1, 404);

    private final Map<String, Map<Integer, String>> values = new HashMap<>();
    private final Tallies tallies;
    private final ReadCounter counter;

    public ReadCounterTest() throws IOException {
        Catalog catalog = Fixtures.catalog();
        tallies = new Tallies(Kind.FEATURE, () -> catalog);
        counter = new ReadCounter(tallies, new Sampler(new Samples(Samples.MAX_BYTES)));
        values.put("found", Collections.singletonMap(1, ""));
        values.put("null", Collections.singletonMap(1, null));
    }

    /** Leaves the time out. */
    private String taken() {
        return tallies.take(10).toString().replaceAll(",\\d+]", "]");
    }

    @Test
    public void absentValuesAreMissesUnlessTheirSourceFailed() {
        assertSame(values, counter.count(IDS, FEATURES, () -> values));
        assertEquals("[[1,3,2,0,0,1,0]]", taken());
        counter.count(IDS, FEATURES, failures -> {
            failures.add(1);
            return values;
        });
        assertEquals("[[1,3,0,2,0,1,0]]", taken());
    }

    @Test
    public void theSitesExceptionComesBackAsItIs() {
        for (Exception thrown : Arrays.asList(new IOException(), new IllegalStateException())) {
            assertSame(thrown, assertThrows(Exception.class, () -> counter.count(IDS, FEATURES, () -> {
                throw thrown;
            })));
            assertEquals("[[1,3,0,3,0,1,1]]", taken());
        }
        assertThrows(InterruptedException.class, () -> counter.count(IDS, FEATURES, () -> {
            throw new InterruptedException();
        }));
        assertEquals("[]", taken());
    }

    @Test
    public void countingNeverThrows() {
        assertSame(values, counter.count(null, FEATURES, () -> values));
        assertSame(values, counter.count(Arrays.asList("found", null), Arrays.asList(null, 1), () -> values));
        assertNull(counter.count(IDS, FEATURES, () -> null));
    }

    @Test
    public void sixtyFourThreadsLoseNoReadAndEveryRowAddsUp() throws InterruptedException {
        ExecutorService threads = Executors.newFixedThreadPool(64);
        for (int thread = 0; thread < 64; thread++) {
            threads.execute(() -> IntStream.range(0, 2_000).forEach(i -> counter.count(IDS, FEATURES, () -> values)));
        }
        threads.shutdown();
        long reads = 0;
        long calls = 0;
        for (boolean ended = false; !ended; ) {
            ended = threads.awaitTermination(100, TimeUnit.MICROSECONDS);
            if (ended) { // the rest of a call that was half counted in the last row waits for another call
                counter.count(IDS, FEATURES, () -> values);
            }
            for (JsonElement taken : tallies.take(10)) {
                JsonArray row = taken.getAsJsonArray();
                assertTrue(row.get(1).getAsLong() >= row.get(2).getAsLong() && row.get(5).getAsLong() > 0);
                reads += row.get(1).getAsLong();
                calls += row.get(5).getAsLong();
            }
        }
        assertEquals(64 * 2_000 + 1, calls);
        assertEquals(3 * calls, reads);
    }
}
