import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Makes a router that reads the three tables reload as soon as featreg publishes, and tells
 * featreg how that went. It needs Java 8 and nothing else. Keep your timed reload as well.
 *
 * <pre>
 * new FeatregWatcher(url, token, hostName, labels, "2.4.0", featureConfig::reload).start();
 * </pre>
 */
public final class FeatregWatcher implements AutoCloseable {
    /** Your existing reload. It must read the primary database, and throw if it keeps the old rows. */
    public interface Reload {
        void run() throws Exception;
    }

    private static final Logger LOG = Logger.getLogger(FeatregWatcher.class.getName());
    /** Every answer of the feed starts with its revision and its cursor, so no JSON parser is needed. */
    private static final Pattern HEAD = Pattern.compile("^\\{\"revision\":\\d+,\"cursor\":\"([^\"]+)\"");
    private static final Pattern ETAG = Pattern.compile("\"([^\"]+)\"");
    private static final int HEAD_BYTES = 1000;
    private static final int WAIT_SECONDS = 25;
    private static final int TIMEOUT_MILLIS = 10_000;
    private static final int MAX_REASON_CHARS = 1000;

    private final String feed;
    private final String token;
    private final String identity;
    private final Reload reload;
    private final Thread thread = new Thread(this::follow, "featreg-watcher");

    // These are guarded by this.
    private String applied;
    private String refusal;
    private boolean closed;

    /** The token is of an account with the router role. The name must differ between routers. */
    public FeatregWatcher(String url, String token, String name, Map<String, String> labels, String version, Reload reload) {
        StringJoiner pairs = new StringJoiner(",", "{", "}");
        new TreeMap<>(labels).forEach((key, value) -> pairs.add(quote(key) + ":" + quote(value)));
        this.feed = url.replaceAll("/+$", "") + "/api/v1/feed/";
        this.token = token;
        this.identity = "\"name\":" + quote(name) + ",\"labels\":" + pairs + ",\"version\":" + quote(version) + ",\"reads_tables\":true";
        this.reload = reload;
    }

    /** Starts watching in the background. The first thing that it does is a reload. */
    public FeatregWatcher start() {
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    /** Leaves the fleet. The background thread ends when its current request does. */
    @Override
    public synchronized void close() {
        try {
            report(true);
        } catch (IOException e) {
            LOG.log(Level.WARNING, "cannot leave featreg's fleet", e);
        }
        closed = true;
        notifyAll();
    }

    private void follow() {
        String cursor = null;
        for (int failures = 0; isOpenAfter(failures); ) {
            try {
                // The cursor comes first and the reload second, so the rows are never older than the report says.
                cursor = cursor == null ? currentCursor() : awaitRelease(cursor);
                if (cursor != null) {
                    reloadFor(cursor);
                    report(false);
                }
                failures = 0;
            } catch (IOException | RuntimeException e) {
                LOG.log(Level.WARNING, "cannot follow featreg; trying again: {0}", e.toString());
                cursor = null; // so that the next report need not wait for a long poll
                failures++;
            }
        }
    }

    /** Pauses for a random time that doubles with each failure, so that routers do not return together. */
    private synchronized boolean isOpenAfter(int failures) {
        try {
            if (failures > 0 && !closed) {
                wait(1 + ThreadLocalRandom.current().nextLong(250L << Math.min(failures, 6)));
            }
        } catch (InterruptedException e) {
            return false;
        }
        return !closed;
    }

    /** Asks for a snapshot's ETag, which holds its cursor, without its rows. */
    private String currentCursor() throws IOException {
        HttpURLConnection call = open("snapshot", TIMEOUT_MILLIS);
        call.setRequestProperty("If-None-Match", "*");
        expect(call, HttpURLConnection.HTTP_NOT_MODIFIED);
        return find(ETAG, call.getHeaderField("ETag"));
    }

    /** Returns the newest cursor, which may be the same, or null if featreg cannot continue from this one. */
    private String awaitRelease(String cursor) throws IOException {
        HttpURLConnection call = open("watch?wait=" + WAIT_SECONDS + "s&after=" + cursor, WAIT_SECONDS * 1000 + TIMEOUT_MILLIS);
        switch (call.getResponseCode()) {
            case HttpURLConnection.HTTP_NO_CONTENT:
                return cursor;
            case HttpURLConnection.HTTP_GONE:
                head(call.getErrorStream());
                return null;
            default:
                expect(call, HttpURLConnection.HTTP_OK);
                return find(HEAD, head(call.getInputStream()));
        }
    }

    /** A reload that failed is tried again after each poll. */
    private void reloadFor(String cursor) {
        synchronized (this) {
            if (closed || cursor.equals(applied) && refusal == null) {
                return;
            }
        }
        String reason = null;
        try {
            reload.run();
        } catch (Exception e) {
            LOG.log(Level.WARNING, "the reload failed", e);
            reason = e.toString();
        }
        synchronized (this) {
            if (reason == null) {
                applied = cursor;
                refusal = null;
            } else {
                int end = reason.offsetByCodePoints(0, Math.min(reason.codePointCount(0, reason.length()), MAX_REASON_CHARS));
                refusal = "{\"cursor\":" + quote(cursor) + ",\"reason\":" + quote(reason.substring(0, end)) + "}";
            }
        }
    }

    private synchronized void report(boolean stopped) throws IOException {
        if (closed) {
            return;
        }
        String body = "{" + identity + ",\"stopped\":" + stopped
                + (applied == null ? "" : ",\"cursor\":" + quote(applied))
                + (refusal == null ? "" : ",\"refused\":" + refusal) + "}";
        HttpURLConnection call = open("report", TIMEOUT_MILLIS);
        call.setRequestMethod("POST");
        call.setRequestProperty("Content-Type", "application/json");
        call.setDoOutput(true);
        try (OutputStream out = call.getOutputStream()) {
            out.write(body.getBytes(StandardCharsets.UTF_8));
        }
        expect(call, HttpURLConnection.HTTP_NO_CONTENT);
    }

    private HttpURLConnection open(String path, int readTimeoutMillis) throws IOException {
        HttpURLConnection call = (HttpURLConnection) URI.create(feed + path).toURL().openConnection();
        call.setRequestProperty("Authorization", "Bearer " + token);
        call.setRequestProperty("Accept", "application/json");
        call.setInstanceFollowRedirects(false);
        call.setConnectTimeout(TIMEOUT_MILLIS);
        call.setReadTimeout(readTimeoutMillis);
        return call;
    }

    private static void expect(HttpURLConnection call, int status) throws IOException {
        if (call.getResponseCode() != status) {
            throw new IOException("featreg answered " + call.getResponseCode() + " " + head(call.getErrorStream()));
        }
    }

    /** Reads the start of a body, and closes it. */
    private static String head(InputStream body) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        try (InputStream in = body) {
            for (int b; in != null && head.size() < HEAD_BYTES && (b = in.read()) >= 0; ) {
                head.write(b);
            }
        }
        return new String(head.toByteArray(), StandardCharsets.UTF_8);
    }

    /** Its error leaves the text out, because rows hold secrets. */
    private static String find(Pattern pattern, String text) throws IOException {
        Matcher match = pattern.matcher(text == null ? "" : text);
        if (!match.find()) {
            throw new IOException("that answer is not from featreg's feed");
        }
        return match.group(1);
    }

    private static String quote(String text) {
        StringBuilder json = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            json.append(c < ' ' || c == '"' || c == '\\' ? String.format("\\u%04x", (int) c) : String.valueOf(c));
        }
        return json.append('"').toString();
    }

    /** Tries it out: FEATREG_URL=... FEATREG_TOKEN=... java FeatregWatcher NAME */
    public static void main(String[] args) throws InterruptedException {
        FeatregWatcher watcher = new FeatregWatcher(System.getenv("FEATREG_URL"), System.getenv("FEATREG_TOKEN"), args[0],
                Collections.singletonMap("language", "java"), "example", () -> System.out.println("reloading the tables")).start();
        Runtime.getRuntime().addShutdownHook(new Thread(watcher::close));
        watcher.thread.join();
    }
}
