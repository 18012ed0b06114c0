package io.github.featreg;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One router's connection to featreg. It follows the catalog, reports to the fleet, and takes part in replays.
 *
 * <pre>{@code
 * Featreg featreg = Featreg.builder("https://featreg.example.com", token)
 *         .label("zone", "east")
 *         .follow(catalog -> router.use(catalog));
 * featreg.awaitCatalog(Duration.ofMinutes(1));
 *
 * ReadCounter reads = featreg.readCounter();
 * values = reads.count(ids, featureIds, () -> router.getFeatureBatch(ids, featureIds));
 * }</pre>
 *
 * <p>It is safe for concurrent use. Its work is done on daemon threads, which try again after any failure until it is
 * closed. Create one for the life of the process.
 */
public final class Featreg implements AutoCloseable {
    private static final long LISTENER_GRACE_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final long CLOSE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final String name;
    private final Registry registry;
    private final Follower follower;
    private final Counts counts;
    private final ReadCounter readCounter;
    private final ConversionCounter conversionCounter;
    /** These stop first, so that the last report and the cache file have the last catalog. */
    private final List<Worker> producers = new ArrayList<>();
    private final List<Worker> finishers = new ArrayList<>();
    private final Signal reportDue = new Signal();
    private final AtomicBoolean closed = new AtomicBoolean();

    private Featreg(Builder builder, Identity identity, CatalogListener listener) {
        name = identity.name;
        registry = new Registry(builder.endpoint);
        CacheFile cache = builder.cacheFile == null ? null : new CacheFile(builder.cacheFile);
        follower = new Follower(new Feed(registry, identity), listener, cache, reportDue);
        counts = new Counts(follower::current);
        Sampler sampler = builder.storeReader == null ? null : new Sampler(new Samples(Samples.MAX_BYTES));
        readCounter = new ReadCounter(counts.features, sampler);
        conversionCounter = new ConversionCounter(counts.registrations, counts.sets);

        producers.add(follower);
        finishers.add(new Reporter(registry, identity, follower::status, counts, reportDue));
        if (cache != null) {
            finishers.add(cache);
        }
        if (sampler != null) {
            producers.add(sampler);
            producers.add(new Replayer(registry, name, follower, sampler, builder.storeReader, builder.sourceTypes));
        }
    }

    /**
     * Begins to describe a router.
     *
     * @param url featreg's address, without {@code /api/v1}
     * @param token the token of an account with the router role
     * @return a builder, which {@link Builder#follow} or {@link Builder#reloadOnRelease} ends
     * @throws IllegalArgumentException if the URL or the token is malformed
     */
    public static Builder builder(String url, String token) {
        return new Builder(new Endpoint(url, token));
    }

    /**
     * Returns the last catalog that was applied, without taking a lock.
     *
     * @return the current catalog
     * @throws IllegalStateException if there is none yet; see {@link #awaitCatalog}
     */
    public Catalog catalog() {
        Catalog current = follower.current();
        if (current == null) {
            throw new IllegalStateException("there is no catalog yet; call awaitCatalog first");
        }
        return current;
    }

    /**
     * Waits until a catalog has been applied, from featreg or from the cache file.
     *
     * @param timeout how long to wait
     * @return the current catalog
     * @throws InterruptedException if the thread is interrupted
     * @throws TimeoutException if none came in time. Its message says why, and following goes on
     */
    public Catalog awaitCatalog(Duration timeout) throws InterruptedException, TimeoutException {
        if (!follower.awaitCatalog(timeout.toMillis())) {
            throw new TimeoutException("no catalog came from featreg in time: " + follower.obstacle());
        }
        return catalog();
    }

    /**
     * Returns the counter for a router's reads. From the first call on, the fleet knows that this router counts, and
     * its canaries wait for reads. So get it at startup.
     *
     * @return the same counter each time
     */
    public ReadCounter readCounter() {
        startCounting(counts.features);
        return readCounter;
    }

    /**
     * Returns the counter for a calling app's conversions. From the first call on, a canary of a registration waits
     * for this app's reads of it. So get it at startup.
     *
     * @return the same counter each time
     */
    public ConversionCounter conversionCounter() {
        startCounting(counts.registrations);
        startCounting(counts.sets);
        return conversionCounter;
    }

    private void startCounting(Tallies tallies) {
        if (tallies.enable()) {
            reportDue.raise(); // until the fleet hears of it, a canary is judged by time alone
        }
    }

    /**
     * Sends the last counts, leaves the fleet and saves the cache file. It waits 5 seconds at most, or until the thread
     * is interrupted. The last catalog stays readable, and counted calls still run. Closing again does nothing.
     */
    @Override
    public void close() {
        if (closed.getAndSet(true)) {
            return;
        }
        long began = System.nanoTime();
        producers.forEach(Worker::stop);
        registry.endWaits();
        follower.join(began + LISTENER_GRACE_NANOS);
        finishers.forEach(Worker::stop);
        finishers.forEach(worker -> worker.join(began + CLOSE_NANOS));
    }

    @Override
    public String toString() {
        return "Featreg[" + name + "]";
    }

    private Featreg start() {
        finishers.forEach(Worker::start);
        producers.forEach(Worker::start);
        return this;
    }

    /** Describes a router. It is not safe for concurrent use. */
    public static final class Builder {
        private final Endpoint endpoint;
        private final Map<String, String> labels = new TreeMap<>();
        private String name;
        private String version = "";
        private boolean readsSets;
        private Path cacheFile;
        private StoreReader storeReader;
        private int[] sourceTypes;

        private Builder(Endpoint endpoint) {
            this.endpoint = endpoint;
        }

        /**
         * Names the router in the fleet. The default is the host's name.
         *
         * @param name a name that no other router has, and that survives a restart
         * @return this builder
         */
        public Builder name(String name) {
            this.name = Objects.requireNonNull(name, "name");
            return this;
        }

        /**
         * Adds a label, by which a canary can choose the router.
         *
         * @param key such as {@code zone}
         * @param value such as {@code east}
         * @return this builder
         */
        public Builder label(String key, String value) {
            labels.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
            return this;
        }

        /**
         * Sets the version that the fleet shows.
         *
         * @param version that of the router's own software
         * @return this builder
         */
        public Builder version(String version) {
            this.version = Objects.requireNonNull(version, "version");
            return this;
        }

        /**
         * Asks for feature sets too, as an app that reads them by name does.
         *
         * @return this builder
         */
        public Builder withFeatureSets() {
            readsSets = true;
            return this;
        }

        /**
         * Keeps the last published catalog that was applied, for a start while featreg is down. It never holds a
         * canary. It does hold secrets, so on a POSIX file system only its owner can read it.
         *
         * @param file a file of this router's own. Missing folders are created
         * @return this builder
         */
        public Builder cacheFile(Path file) {
            cacheFile = file.toAbsolutePath();
            return this;
        }

        /**
         * Has the router test changes on the ids that its {@link ReadCounter} has lately seen. Those stay in memory,
         * and featreg is told only counts.
         *
         * @param reader reads a store with the router's own clients
         * @param sourceTypes the values of {@code source_type} that it can read
         * @return this builder
         * @throws IllegalArgumentException if no source type is given
         */
        public Builder replay(StoreReader reader, int... sourceTypes) {
            if (sourceTypes.length == 0) {
                throw new IllegalArgumentException("name the source types that the reader can read");
            }
            this.storeReader = Objects.requireNonNull(reader, "reader");
            this.sourceTypes = sourceTypes.clone();
            return this;
        }

        /**
         * Starts a router that serves the rows that featreg sends, and so can be in a canary. It returns at once.
         *
         * @param listener is offered each catalog, the first one too
         * @return the running connection
         */
        public Featreg follow(CatalogListener listener) {
            Objects.requireNonNull(listener, "listener");
            return new Featreg(this, identity(false), listener).start();
        }

        /**
         * Starts a router that goes on reading the tables with SQL. It can count and replay, and is never chosen for
         * a canary. It returns at once.
         *
         * @param reload is run at the start, and after each release
         * @return the running connection
         * @throws IllegalStateException if a cache file or feature sets were asked for, which SQL cannot serve
         */
        public Featreg reloadOnRelease(Reload reload) {
            Objects.requireNonNull(reload, "reload");
            if (cacheFile != null || readsSets) {
                throw new IllegalStateException("cacheFile and withFeatureSets need follow, not reloadOnRelease");
            }
            return new Featreg(this, identity(true), catalog -> reload.run()).start();
        }

        private Identity identity(boolean readsTables) {
            return new Identity(name == null ? hostName() : name, labels, version, readsTables, readsSets);
        }

        private static String hostName() {
            try {
                return InetAddress.getLocalHost().getHostName();
            } catch (UnknownHostException e) {
                throw new IllegalStateException("the host's name is unknown, so give the router a name", e);
            }
        }
    }
}
