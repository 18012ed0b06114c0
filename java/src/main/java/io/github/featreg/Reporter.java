package io.github.featreg;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Tells the fleet what the router serves, and what it has read. */
final class Reporter extends Worker {
    private static final long INTERVAL_MILLIS = 15_000;
    /** A canary's promotion waits for signs of life. */
    private static final long CANARY_INTERVAL_MILLIS = 2_000;
    /** Lets one report stand for a burst of releases. */
    private static final long GAP_MILLIS = 100;
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int GOODBYE_MILLIS = 2_000;
    // Many counts in every report would cost the registry too much during a canary or a burst of releases.
    private static final int MANY_ROWS = 1_000;
    private static final long MANY_ROWS_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Registry registry;
    private final Identity router;
    private final Supplier<Status> status;
    private final Counts counts;
    private final Signal reportDue;

    /** These counts may not have arrived. They go again as they are, so that the registry can tell a repeat. */
    private JsonObject unsent;
    /** When more counts are due, unless the router gets or leaves a canary. */
    private long quietUntil = System.nanoTime();
    private long countedCanary;

    Reporter(Registry registry, Identity router, Supplier<Status> status, Counts counts, Signal reportDue) {
        super("reporter", "report to featreg");
        this.registry = registry;
        this.router = router;
        this.status = status;
        this.counts = counts;
        this.reportDue = reportDue;
    }

    @Override
    void step() throws IOException, InterruptedException {
        if (lastFailure() == null) {
            reportDue.await(status.get().canary() == 0 ? INTERVAL_MILLIS : CANARY_INTERVAL_MILLIS);
        }
        report(false);
        Thread.sleep(GAP_MILLIS);
    }

    @Override
    void finish() throws IOException, InterruptedException {
        if (unsent != null) {
            report(false); // a report has room for one batch of counts
        }
        report(true);
    }

    private void report(boolean isLast) throws IOException, InterruptedException {
        Status now = status.get();
        if (now.serving == null && now.refused == null) {
            return;
        }
        JsonObject report = describe(now);
        report.addProperty("stopped", isLast);
        if (unsent == null && counts.areKept()) {
            unsent = nextCounts(now, isLast);
        }
        if (unsent != null) {
            report.add("counts", unsent);
        }
        try {
            registry.post("/feed/report", report, isStopped() ? GOODBYE_MILLIS : TIMEOUT_MILLIS);
        } catch (RegistryException e) {
            if (e.status == RegistryException.INVALID || e.status == RegistryException.TOO_LARGE) {
                unsent = null; // the registry will never take them
            }
            throw e;
        }
        unsent = null;
    }

    private JsonObject nextCounts(Status now, boolean isLast) {
        if (System.nanoTime() - quietUntil < 0 && now.canary() == countedCanary && !isLast) {
            return counts.take(0);
        }
        JsonObject taken = counts.take(Counts.MAX_ROWS);
        countedCanary = now.canary();
        if (Counts.rowsIn(taken) > MANY_ROWS) {
            quietUntil = System.nanoTime() + MANY_ROWS_NANOS;
        }
        return taken;
    }

    private JsonObject describe(Status now) {
        JsonObject labels = new JsonObject();
        router.labels.forEach(labels::addProperty);
        JsonObject report = new JsonObject();
        report.addProperty("name", router.name);
        report.add("labels", labels);
        report.addProperty("version", router.version);
        report.addProperty("reads_tables", router.readsTables);
        if (now.serving != null) {
            report.addProperty("cursor", now.serving.cursor.text);
        }
        if (now.refused != null) {
            JsonObject refused = new JsonObject();
            refused.addProperty("cursor", now.refused.text);
            refused.addProperty("reason", now.reason);
            report.add("refused", refused);
        }
        return report;
    }
}
