package io.github.featreg;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertTrue;

import com.google.gson.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.junit.Test;

public class ReplayTest {
    private static final String ROWS = "{'datasources':[{'source_id':1}],'features':[{'feature_id':1,'side':'%s'}]}";
    private static final String READ = "{'source_id':1,'feature_id':1}";

    private final Sampler sampler = new Sampler(new Samples(1 << 20));

    private void ask(long featureId, int from, int to) {
        sampler.offer(Fixtures.ids(from, to), new long[] {featureId});
        sampler.fileQueued();
    }

    /** Replays feature 1, whose values are its ids before the change. */
    private JsonObject replay(StoreReader after) throws InterruptedException {
        String work = "{'lease':'x','keys':200,'before':" + String.format(ROWS, "before") + ",'after':"
                + String.format(ROWS, "after") + ",'tasks':[{'kind':'feature','id':1,'before':" + READ + ",'after':"
                + READ + ",'samples':[{'of':'feature','id':1},{'of':'feature','id':1}]}]}";
        Stores stores = new Stores((source, features, ids) -> {
            boolean isAfter = features.get(0).getString("side").equals("after");
            return isAfter ? after.read(source, features, ids) : valuesOf(ids);
        }, 1_000);
        JsonObject report = new Replay(RawJson.of(Fixtures.bytes(work)), sampler.samples, stores).run();
        stores.close();
        assertFalse(report.toString().contains("u_"));
        return report.getAsJsonArray("results").get(0).getAsJsonObject();
    }

    private static List<Map<Integer, String>> valuesOf(List<String> ids) {
        return ids.stream().map(id -> Collections.singletonMap(1, id)).collect(Collectors.toList());
    }

    @Test
    public void aFailureThatPassesIsNoDifferenceAndNoIdCountsTwice() throws InterruptedException {
        ask(1, 0, 30);
        AtomicInteger calls = new AtomicInteger();
        JsonObject result = replay((source, features, ids) -> calls.getAndIncrement() == 0 ? null : valuesOf(ids));
        assertEquals(30, result.get("keys").getAsInt());
        assertEquals(30, result.get("same").getAsInt());
    }

    @Test(timeout = 60_000)
    public void aReadThatFreezesWithTheChangeFailsOnThatSideAlone() throws InterruptedException {
        ask(1, 0, 1_000);
        JsonObject result = replay((source, features, ids) -> {
            new CountDownLatch(1).await();
            return null;
        });
        assertEquals(200, result.get("failed").getAsInt());
        assertEquals("store", result.get("cause").getAsString());
    }

    @Test(timeout = 60_000)
    public void aFrozenStoreLeavesThreadsForTheOthers() throws InterruptedException {
        AtomicInteger frozenCalls = new AtomicInteger();
        Stores stores = new Stores((source, features, ids) -> {
            if (source.id() == 1) {
                frozenCalls.incrementAndGet();
                new CountDownLatch(1).await();
            }
            return valuesOf(ids);
        }, 50);
        for (int i = 0; i < 10; i++) {
            assertTrue(readFrom(stores, 1).isFailed());
        }
        while (!readFrom(stores, 2).isFound()) {
            Thread.sleep(10); // on a busy machine, even this read can miss so short a deadline
        }
        stores.close();
        assertTrue("calls: " + frozenCalls, frozenCalls.get() <= 4);
    }

    private static Reading readFrom(Stores stores, int sourceId) throws InterruptedException {
        Row source = new Row(Kind.DATASOURCE, RawJson.of(Fixtures.bytes("{'source_id':" + sourceId + "}")));
        return stores.read(source, Collections.emptyList(), Collections.singletonList("u_1")).of("u_1", 1);
    }

    @Test
    public void aCopyThatLagsForAFewIdsIsNoDifference() throws InterruptedException {
        ask(1, 0, 30);
        AtomicInteger calls = new AtomicInteger();
        JsonObject result = replay((source, features, ids) -> {
            List<Map<Integer, String>> values = valuesOf(ids);
            if (calls.incrementAndGet() <= 3) {
                values.set(0, Collections.emptyMap());
            }
            return values;
        });
        assertEquals(30, result.get("same").getAsInt());
    }

    @Test
    public void tooFewIdsGiveNoCounts() throws InterruptedException {
        ask(1, 0, 19);
        assertEquals(0, replay((source, features, ids) -> null).get("failed").getAsInt());
        assertEquals(Collections.emptyList(), sampler.samples.features());
    }

    @Test
    public void earlyAndLateIdsHaveTheSameChance() {
        for (int from = 0; from < 10_000; from += 100) {
            ask(1, from, from + 100);
        }
        long early = sampler.samples.idsOf(1).stream().filter(id -> Integer.parseInt(id.substring(2)) < 5_000).count();
        assertTrue("early: " + early, early > 55 && early < 145);
    }

    @Test
    public void idsGoTenMinutesAfterTheirLastUse() {
        ask(1, 0, 50);
        for (int minute = 0; minute < 10; minute++) {
            assertEquals(50, sampler.samples.idsOf(1).size());
            ask(1, 0, 5);
            sampler.samples.endMinute();
        }
        assertEquals(5, sampler.samples.idsOf(1).size());
    }

    @Test
    public void poolsShrinkAlikeWhenMemoryIsShort() {
        for (int feature = 0; feature < 100; feature++) {
            ask(feature, 1_000 * feature, 1_000 * feature + 300);
        }
        assertEquals(100, sampler.samples.features().size());
        assertTrue(sampler.samples.idsOf(0).size() < 70);
        assertTrue(sampler.samples.idsOf(99).size() < 70);
    }
}
