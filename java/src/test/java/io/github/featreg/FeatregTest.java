package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.junit.Assume.assumeTrue;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import org.junit.After;
import org.junit.Rule;
import org.junit.Test;
import org.junit.rules.TemporaryFolder;
import org.junit.rules.Timeout;

/** Uses a scripted stand-in for faults that a real registry does not make on demand. The Go tests use the real one. */
public class FeatregTest {
    private static final String TOKEN = "secret-token";

    @Rule
    public final TemporaryFolder folder = new TemporaryFolder();
    @Rule
    public final Timeout timeout = Timeout.seconds(90);

    private final BlockingQueue<String> snapshots = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> deltas = new LinkedBlockingQueue<>();
    private final BlockingQueue<String> reportAnswers = new LinkedBlockingQueue<>();
    private final BlockingQueue<JsonObject> reports = new LinkedBlockingQueue<>();
    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final HttpServer server;
    private final Featreg.Builder builder;

    public FeatregTest() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
        server.setExecutor(threads);
        server.createContext("/api/v1/feed/snapshot", call -> answer(call, snapshots));
        server.createContext("/api/v1/feed/watch", call -> answer(call, deltas));
        server.createContext("/api/v1/feed/report", call -> {
            JsonElement report = JsonParser.parseReader(new InputStreamReader(call.getRequestBody(), UTF_8));
            boolean hasCounts = hasCounts(report.getAsJsonObject());
            reports.add(report.getAsJsonObject());
            call.sendResponseHeaders(hasCounts && reportAnswers.poll() != null ? 503 : 204, -1);
            call.close();
        });
        server.start();
        builder = Featreg.builder("http://127.0.0.1:" + server.getAddress().getPort() + "/", TOKEN).name("r1");
        snapshots.add(Fixtures.snapshot(1, "a"));
    }

    /** Waits for the next answer, which is a status or a body. */
    private void answer(HttpExchange call, BlockingQueue<String> script) throws IOException {
        requests.add(call.getRequestURI().toString());
        try {
            String next = script.take();
            if (next.matches("\\d+")) {
                call.sendResponseHeaders(Integer.parseInt(next), -1);
            } else {
                call.sendResponseHeaders(200, 0);
                call.getResponseBody().write(Fixtures.bytes(next));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            call.close();
        }
    }

    @After
    public void stop() {
        threads.shutdownNow();
        server.stop(0);
    }

    private static boolean hasCounts(JsonObject report) {
        return report.has("counts") && report.getAsJsonObject("counts").has("id");
    }

    private JsonObject awaitReport(Predicate<JsonObject> wanted) throws InterruptedException {
        JsonObject report = reports.take();
        while (!wanted.test(report)) {
            report = reports.take();
        }
        return report;
    }

    private JsonObject awaitCursor(String cursor) throws InterruptedException {
        return awaitReport(report -> report.has("cursor") && report.get("cursor").getAsString().equals(cursor));
    }

    @Test
    public void aWrongDigestBrokenJsonOrAGoneCursorLeadsToASnapshot() throws Exception {
        try (Featreg featreg = builder.follow(catalog -> {})) {
            int revision = 1;
            String rewritten = Fixtures.delta(Fixtures.cursor(2, "b"), "c");
            for (String fault : Arrays.asList(rewritten, "{'ops':[", "410")) {
                deltas.add(fault);
                snapshots.add(Fixtures.snapshot(++revision, "b"));
                assertFalse(awaitCursor(Fixtures.cursor(revision, "b")).has("counts"));
                assertEquals("{\"field\":\"b\"}", featreg.catalog().features().get(1L).getString("FEATURE_CONFIG"));
            }
        }
    }

    @Test
    public void theCacheFileIsPrivateAndNeverHoldsACanary() throws Exception {
        Path file = folder.getRoot().toPath().resolve("new/catalog.json");
        assumeTrue(file.getFileSystem().supportedFileAttributeViews().contains("posix"));
        try (Featreg featreg = builder.cacheFile(file).follow(catalog -> {})) {
            deltas.add(Fixtures.delta(Fixtures.cursor(1, "b") + "-c7", "b"));
            awaitCursor(Fixtures.cursor(1, "b") + "-c7");
            assertEquals(7, featreg.catalog().canary().getAsLong());
        }
        assertEquals("rw-------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));
        assertEquals("rwx------", PosixFilePermissions.toString(Files.getPosixFilePermissions(file.getParent())));
        snapshots.add("503");
        try (Featreg featreg = builder.follow(catalog -> {})) {
            assertEquals(Fixtures.catalog().features(), featreg.awaitCatalog(Duration.ofMinutes(1)).features());
        }
    }

    @Test
    public void aRefusalKeepsTheLastCatalogAndItsTextStaysOutOfTheLog() throws Exception {
        ByteArrayOutputStream log = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(log, new SimpleFormatter());
        Log.LOGGER.addHandler(handler);
        try (Featreg featreg = builder.follow(catalog -> {
            if (catalog.revision() == 2) {
                throw new NoClassDefFoundError("no \"secret\"\nclient");
            }
        })) {
            deltas.add(Fixtures.delta(Fixtures.cursor(2, "secret"), "secret"));
            JsonObject refused = awaitReport(report -> report.has("refused")).getAsJsonObject("refused");
            assertEquals("java.lang.NoClassDefFoundError: no \"secret\"\nclient", refused.get("reason").getAsString());
            assertEquals(1, featreg.catalog().revision());
            deltas.add(Fixtures.delta(Fixtures.cursor(3, "secret"), "secret"));
            assertFalse(awaitCursor(Fixtures.cursor(3, "secret")).has("refused"));
            handler.flush();
            String shown = log.toString() + featreg + featreg.catalog() + featreg.catalog().features() + builder;
            assertTrue(shown, shown.contains("NoClassDefFoundError") && !shown.contains("secret"));
        } finally {
            Log.LOGGER.removeHandler(handler);
        }
    }

    @Test
    public void countsThatMayNotHaveArrivedGoAgainAsTheyWere() throws Exception {
        reportAnswers.add("503");
        try (Featreg featreg = builder.reloadOnRelease(() -> {})) {
            featreg.awaitCatalog(Duration.ofMinutes(1));
            featreg.readCounter().count(Arrays.asList("u_1"), Arrays.asList(1L), () -> null);
            deltas.add(Fixtures.delta(Fixtures.cursor(2, "b"), "b"));
            JsonElement first = awaitReport(FeatregTest::hasCounts).get("counts");
            assertEquals(first, awaitReport(FeatregTest::hasCounts).get("counts"));
            assertFalse(first.getAsJsonObject().has("registrations"));
        }
        assertFalse("it must not be sent a canary", requests.toString().contains("router="));
    }

    @Test
    public void theFleetHearsAtOnceThatARouterCounts() throws Exception {
        try (Featreg featreg = builder.follow(catalog -> {})) {
            assertFalse(reports.take().has("counts"));
            featreg.readCounter();
            JsonObject next = reports.poll(12, TimeUnit.SECONDS); // the timed report comes after 15
            assertTrue(next != null && next.has("counts"));
        }
    }

    @Test
    public void closingLeavesTheFleetAndEndsTheLongPoll() throws Exception {
        BlockingQueue<Thread> listeners = new LinkedBlockingQueue<>();
        Featreg featreg = builder.follow(catalog -> listeners.add(Thread.currentThread()));
        Thread follower = listeners.take();
        while (!requests.toString().contains("/watch")) {
            Thread.sleep(10);
        }
        featreg.close();
        assertFalse(awaitReport(report -> report.get("stopped").getAsBoolean()).has("refused"));
        follower.join(20_000);
        assertTrue(follower.isDaemon() && !follower.isAlive());
    }

    @Test
    public void badSettingsAreRefusedWithoutQuotingThem() {
        Exception swapped = assertThrows(IllegalArgumentException.class, () -> Featreg.builder(TOKEN, "http://host"));
        Exception broken = assertThrows(IllegalArgumentException.class, () -> Featreg.builder("http://h", "secret\n1"));
        assertFalse((swapped + " " + broken).contains("secret"));
        assertThrows(IllegalStateException.class, () -> builder.withFeatureSets().reloadOnRelease(() -> {}));
    }
}
