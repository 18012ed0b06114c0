package io.github.featreg;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.Collections;

/** Waits for the registry's replay work, and does it. What the counts mean is for the registry to say. */
final class Replayer extends Worker {
    /** Keeps a router that was called, and given nothing, from asking without a pause. */
    private static final long LEASE_GAP_MILLIS = 50;
    /** How often it looks whether the registry has been upgraded to one with replays. */
    private static final long OLD_REGISTRY_PAUSE_MILLIS = 60_000;
    private static final int TIMEOUT_MILLIS = 15_000;

    private final Registry registry;
    private final String router;
    private final Follower follower;
    private final Sampler sampler;
    private final Stores stores;
    private final JsonArray sourceTypes = new JsonArray();

    Replayer(Registry registry, String router, Follower follower, Sampler sampler, StoreReader reader, int[] types) {
        super("replayer", "take part in replays");
        this.registry = registry;
        this.router = router;
        this.follower = follower;
        this.sampler = sampler;
        this.stores = new Stores(reader, Stores.TIMEOUT_MILLIS);
        for (int type : types) {
            sourceTypes.add(type);
        }
    }

    @Override
    void step() throws IOException, InterruptedException {
        follower.awaitCatalog(Long.MAX_VALUE);
        if (awaitCall()) {
            for (RawJson work = lease(); !work.get("lease").isNull() && !isStopped(); work = lease()) {
                report(new Replay(work, sampler.samples, stores).run());
            }
        }
        Thread.sleep(LEASE_GAP_MILLIS);
    }

    @Override
    void finish() {
        stores.close();
    }

    private boolean awaitCall() throws IOException, InterruptedException {
        String path = "/feed/replay?router=" + Registry.escape(router);
        try {
            byte[] notice = registry.get(path, Collections.emptyMap(), Feed.TIMEOUT_MILLIS);
            return "true".equals(RawJson.of(notice).get("work").text());
        } catch (RegistryException e) {
            if (e.status != RegistryException.NOT_FOUND) {
                throw e;
            }
            Thread.sleep(OLD_REGISTRY_PAUSE_MILLIS);
            return false;
        }
    }

    private RawJson lease() throws IOException, InterruptedException {
        sampler.fileQueued();
        JsonArray features = new JsonArray();
        sampler.samples.features().forEach(features::add);
        JsonObject offer = new JsonObject();
        offer.addProperty("router", router);
        offer.addProperty("cursor", follower.current().cursor.text);
        offer.add("source_types", sourceTypes);
        offer.add("features", features);
        return RawJson.of(registry.post("/feed/replay/lease", offer, TIMEOUT_MILLIS));
    }

    private void report(JsonObject report) throws IOException, InterruptedException {
        try {
            registry.post("/feed/replay/report", report, TIMEOUT_MILLIS);
        } catch (RegistryException e) {
            if (e.status != RegistryException.GONE) { // gone if the change was edited meanwhile
                throw e;
            }
        }
    }
}
