package io.github.featreg;

import com.google.gson.JsonParseException;
import java.io.IOException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.logging.Level;

/** Keeps a current catalog, and offers each new one to the listener. */
final class Follower extends Worker {
    /** How long a silent registry can keep a router from starting on its cache file. */
    private static final int START_MILLIS = 5_000;
    private static final int WAIT_SECONDS = 30;
    private static final int OFFER_AGAIN_SECONDS = 15;
    /** A replica that is shutting down ends each poll at once. */
    private static final int EMPTY_POLL_PAUSE_MILLIS = 50;
    /** More than the fleet shows. The registry masks secrets before it cuts, and could miss half of one. */
    private static final int MAX_REASON_CHARS = 16_000;

    private final Feed feed;
    private final CatalogListener listener;
    private final CacheFile cache;
    private final Signal reportDue;
    private final CountDownLatch ready = new CountDownLatch(1);
    private volatile Status status = new Status(null, null, null);

    // The rest belongs to the worker's thread.
    private boolean started;
    /** Where the feed has got to, or null if a snapshot is needed. It runs ahead during a refusal. */
    private Catalog received;
    private Catalog refused;
    private long refusedAt;

    /** The cache may be null. */
    Follower(Feed feed, CatalogListener listener, CacheFile cache, Signal reportDue) {
        super("follower", "follow the feed");
        this.feed = feed;
        this.listener = listener;
        this.cache = cache;
        this.reportDue = reportDue;
    }

    Status status() {
        return status;
    }

    /** Returns null until a catalog has been applied. */
    Catalog current() {
        return status.serving;
    }

    boolean awaitCatalog(long timeoutMillis) throws InterruptedException {
        return ready.await(timeoutMillis, TimeUnit.MILLISECONDS);
    }

    /** Says why there is no catalog. */
    String obstacle() {
        String failure = lastFailure();
        if (failure != null) {
            return failure;
        }
        Cursor unwanted = status.refused;
        return unwanted == null ? "it has not answered, or is still being applied" : unwanted + " was refused";
    }

    @Override
    void step() throws IOException, InterruptedException {
        if (!started) {
            started = true;
            begin();
            return;
        }
        if (refused != null && System.nanoTime() - refusedAt >= TimeUnit.SECONDS.toNanos(OFFER_AGAIN_SECONDS)) {
            offer(refused); // the router may now have what it lacked
        }
        if (received == null) {
            fetch(current(), Feed.TIMEOUT_MILLIS);
        } else {
            watch();
        }
    }

    /** Prefers the registry's catalog to the cache file's, which may be weeks old. */
    private void begin() throws IOException, InterruptedException {
        Catalog cached = cache == null ? null : cache.load();
        try {
            fetch(cached, cached == null ? Feed.TIMEOUT_MILLIS : START_MILLIS);
        } finally {
            boolean needsCache = current() == null && cached != null && cached != received;
            if (needsCache && apply(cached) == null) {
                publish(new Status(cached, status.refused, status.reason));
            }
        }
    }

    private void fetch(Catalog held, int timeoutMillis) throws IOException, InterruptedException {
        try {
            received = feed.snapshot(held, timeoutMillis);
        } catch (DigestException e) {
            refused = null; // it is no longer the newest
            publish(new Status(current(), e.cursor, e.getMessage()));
            throw e;
        }
        offer(received);
    }

    private void watch() throws IOException, InterruptedException {
        byte[] delta;
        try {
            delta = feed.watch(received.cursor, refused == null ? WAIT_SECONDS : OFFER_AGAIN_SECONDS);
        } catch (IOException e) {
            if (e instanceof RegistryException && ((RegistryException) e).status == RegistryException.GONE) {
                received = null;
            }
            reportDue.raise(); // the next replica may not have heard the last report
            throw e;
        }
        if (delta == null) {
            Thread.sleep(EMPTY_POLL_PAUSE_MILLIS);
            return;
        }
        try {
            received = received.with(delta);
        } catch (DigestException | JsonParseException e) {
            received = null;
            throw e;
        }
        offer(received);
    }

    private void offer(Catalog next) {
        String reason = next == current() ? null : apply(next);
        if (reason == null) {
            refused = null;
            if (cache != null && next.cursor.canary == 0) { // a canary that crashes the router must not come back
                cache.saveSoon(next);
            }
            publish(new Status(next, null, null));
        } else if (!isStopped()) { // a listener that was cut short by closing must not abort a canary
            refused = next;
            refusedAt = System.nanoTime();
            publish(new Status(current(), next.cursor, reason));
        }
    }

    /** Returns why the catalog was not applied, or null if it was. */
    private String apply(Catalog catalog) {
        if (isStopped()) {
            return "closed";
        }
        try {
            listener.apply(catalog);
            return null;
        } catch (Exception | Error e) { // such as a store client whose class is missing
            Level level = catalog == refused || isStopped() ? Level.FINE : Level.WARNING;
            Log.withoutText(level, "refused " + catalog.cursor + "; the fleet shows why", e);
            String reason = e.toString();
            return reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
        }
    }

    private void publish(Status next) {
        status = next;
        if (next.serving != null) {
            ready.countDown();
        }
        reportDue.raise();
    }
}
