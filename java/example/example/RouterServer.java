package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.Gson;
import com.google.gson.JsonParseException;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Executors;

/** Serves POST /v1/features on the loopback address. It stands where a site has its own RPC framework. */
final class RouterServer {
    private static final Gson GSON = new Gson();

    private RouterServer() {}

    static void serve(FeatureRouter router, int port) throws IOException {
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.setExecutor(Executors.newFixedThreadPool(16));
        server.createContext("/v1/features", exchange -> {
            try {
                answer(router, exchange);
            } catch (JsonParseException e) {
                exchange.sendResponseHeaders(400, -1);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            } finally {
                exchange.close();
            }
        });
        server.start();
        System.out.println("listening on port " + server.getAddress().getPort());
    }

    private static void answer(FeatureRouter router, HttpExchange exchange) throws IOException, InterruptedException {
        Request request = GSON.fromJson(new InputStreamReader(exchange.getRequestBody(), UTF_8), Request.class);
        if (request == null || request.ids == null || request.featureIds == null) {
            throw new JsonParseException("ids and featureIds are required");
        }
        Object values = router.getFeatureBatch(request.ids, request.featureIds);
        byte[] body = GSON.toJson(Collections.singletonMap("values", values)).getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(200, body.length);
        exchange.getResponseBody().write(body);
    }

    private static final class Request {
        List<String> ids;
        List<Long> featureIds;
    }
}
