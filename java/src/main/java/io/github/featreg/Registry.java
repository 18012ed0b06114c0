package io.github.featreg;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UnsupportedEncodingException;
import java.net.HttpURLConnection;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPInputStream;

/** Makes HTTP calls to the registry. Each returns its answer's body, or null if it has none. */
final class Registry {
    private static final int CONNECT_MILLIS = 5_000;
    private static final int MAX_BODY_BYTES = 512 << 20;
    private static final int MAX_PROBLEM_BYTES = 64 << 10;

    private final Endpoint endpoint;
    /** Ends calls whose request cannot be written, for which HttpURLConnection has no timeout. */
    private final ScheduledThreadPoolExecutor watchdog = new ScheduledThreadPoolExecutor(1, Worker.daemons("watchdog"));
    /** The GETs that wait for an answer. An interrupt does not wake them. */
    private final Set<HttpURLConnection> waiting = ConcurrentHashMap.newKeySet();

    Registry(Endpoint endpoint) {
        this.endpoint = endpoint;
        watchdog.setRemoveOnCancelPolicy(true);
        watchdog.setKeepAliveTime(1, TimeUnit.SECONDS);
        watchdog.allowCoreThreadTimeOut(true); // so it needs no shutdown
    }

    static String escape(String parameter) {
        try {
            return URLEncoder.encode(parameter, UTF_8.name());
        } catch (UnsupportedEncodingException e) {
            throw new AssertionError("every JVM has UTF-8", e);
        }
    }

    byte[] get(String path, Map<String, String> headers, int timeoutMillis) throws IOException, InterruptedException {
        HttpURLConnection call = open(path, timeoutMillis);
        headers.forEach(call::setRequestProperty);
        call.connect();
        waiting.add(call);
        try {
            if (Thread.interrupted()) { // endWaits may have come before this call was among the waiting
                call.disconnect();
                throw new InterruptedException();
            }
            call.getResponseCode();
        } finally {
            waiting.remove(call);
        }
        return answerOf(call);
    }

    byte[] post(String path, JsonObject body, int timeoutMillis) throws IOException, InterruptedException {
        HttpURLConnection call = open(path, timeoutMillis);
        call.setRequestMethod("POST");
        call.setRequestProperty("Content-Type", "application/json");
        call.setDoOutput(true);
        try (OutputStream out = call.getOutputStream()) { // this connects, and only fills a buffer
            out.write(body.toString().getBytes(UTF_8));
        }
        Future<?> deadline = watchdog.schedule(call::disconnect, timeoutMillis, TimeUnit.MILLISECONDS);
        try {
            call.getResponseCode();
        } finally {
            deadline.cancel(false);
        }
        return answerOf(call);
    }

    /** Wakes the long polls. A report is left to end, or it might arrive after the last one. */
    void endWaits() {
        // Not on the caller's thread, because disconnect can throw if the call ends at the same moment.
        waiting.forEach(call -> watchdog.execute(call::disconnect));
    }

    private HttpURLConnection open(String path, int timeoutMillis) throws IOException {
        HttpURLConnection call = endpoint.open(path);
        call.setConnectTimeout(Math.min(CONNECT_MILLIS, timeoutMillis));
        call.setReadTimeout(timeoutMillis);
        return call;
    }

    private static byte[] answerOf(HttpURLConnection call) throws IOException, InterruptedException {
        int status = call.getResponseCode();
        if (status == HttpURLConnection.HTTP_OK) {
            return read(call, call.getInputStream(), MAX_BODY_BYTES);
        }
        if (status == HttpURLConnection.HTTP_NO_CONTENT || status == HttpURLConnection.HTTP_NOT_MODIFIED) {
            call.getInputStream().close();
            return null;
        }
        InputStream problem = call.getErrorStream();
        if (problem == null) {
            call.disconnect();
        }
        byte[] body = problem == null ? new byte[0] : read(call, problem, MAX_PROBLEM_BYTES);
        throw new RegistryException(status, body, call.getHeaderFieldInt("Retry-After", 0));
    }

    private static byte[] read(HttpURLConnection call, InputStream sent, int maxBytes)
            throws IOException, InterruptedException {
        boolean isGzip = "gzip".equalsIgnoreCase(call.getContentEncoding());
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        byte[] buffer = new byte[8192];
        try (InputStream raw = sent; InputStream in = isGzip ? new GZIPInputStream(raw) : raw) {
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                if (Thread.interrupted()) {
                    throw new InterruptedException();
                }
                if (body.size() + length > maxBytes) {
                    throw new IOException("an answer with status " + call.getResponseCode() + " is too long");
                }
                body.write(buffer, 0, length);
            }
        }
        return body.toByteArray();
    }
}
