package example;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Opens stores by the client files that are deployed beside the router. Sources with equal settings share one. */
final class SourceFactory {
    private final Path folder;
    private final Map<String, FeatureSource> bySettings = new ConcurrentHashMap<>();

    SourceFactory(Path folder) {
        this.folder = folder;
    }

    FeatureSource open(DataSource source) throws IOException {
        if (source.type != DataSource.REDIS_CLUSTER) {
            throw new IOException("this router cannot read source type " + source.type);
        }
        if (!bySettings.containsKey(source.config)) {
            String clientId = parse(source.config).get("clientId").getAsString();
            bySettings.putIfAbsent(source.config, openRedis(clientId));
        }
        return bySettings.get(source.config);
    }

    private FeatureSource openRedis(String clientId) throws IOException {
        if (!clientId.matches("[\\w.-]+")) {
            throw new IOException("a clientId must be a plain file name");
        }
        JsonObject redisson = parse(new String(Files.readAllBytes(folder.resolve(clientId + ".json")), UTF_8));
        URI address = URI.create(redisson.getAsJsonObject("singleServerConfig").get("address").getAsString());
        return new RedisSource(address.getHost(), address.getPort());
    }

    private static JsonObject parse(String json) {
        return JsonParser.parseString(json).getAsJsonObject();
    }
}
