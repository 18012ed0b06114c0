package app;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.featreg.Catalog;
import io.github.featreg.ConversionCounter;
import io.github.featreg.Featreg;
import io.github.featreg.FeatureSet;
import io.github.featreg.Row;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Reads a feature set of numbers through the example router. Its arguments are that one's URL, the set and uids. */
public final class CallingApp {
    private final URI router;
    private final ConversionCounter conversions;

    private CallingApp(URI router, ConversionCounter conversions) {
        this.router = router;
        this.conversions = conversions;
    }

    public static void main(String[] args) throws Exception {
        Featreg.Builder builder = Featreg.builder(System.getenv("FEATREG_URL"), System.getenv("FEATREG_TOKEN"));
        try (Featreg featreg = builder.name("ranker-1").withFeatureSets().follow(catalog -> {})) {
            CallingApp app = new CallingApp(URI.create(args[0] + "/v1/features"), featreg.conversionCounter());
            featreg.awaitCatalog(Duration.ofMinutes(1));
            for (String uid : Arrays.asList(args).subList(2, args.length)) {
                System.out.println(uid + " " + app.read(featreg.catalog(), args[1], uid));
            }
        }
    }

    private List<Double> read(Catalog catalog, String setName, String uid) {
        List<Double> values = new ArrayList<>();
        FeatureSet set = catalog.featureSets().get(setName);
        try (ConversionCounter.Call call = conversions.begin(set)) {
            for (long registerId : set.registerIds()) {
                try {
                    String text = askRouter(catalog.registrations().get(registerId), uid);
                    values.add(call.convert(registerId, text, Double::valueOf));
                } catch (IOException e) {
                    call.failed(registerId);
                    values.add(null);
                } catch (NumberFormatException e) { // convert has counted it
                    values.add(null);
                }
            }
        }
        return values;
    }

    /** A real app asks for all of a request's features at once. */
    private String askRouter(Row registration, String uid) throws IOException {
        String prefix = Objects.toString(registration.getString("key_prefix"), "");
        String id = prefix + uid + Objects.toString(registration.getString("key_suffix"), "");
        long featureId = registration.getLong("feature_id");
        JsonArray ids = new JsonArray();
        ids.add(id);
        URLConnection call = router.toURL().openConnection();
        call.setConnectTimeout(5_000);
        call.setReadTimeout(50_000);
        call.setDoOutput(true);
        try (OutputStream out = call.getOutputStream()) {
            out.write(("{\"ids\":" + ids + ",\"featureIds\":[" + featureId + "]}").getBytes(UTF_8));
        }
        try (Reader answer = new InputStreamReader(call.getInputStream(), UTF_8)) {
            JsonObject values = JsonParser.parseReader(answer).getAsJsonObject().getAsJsonObject("values");
            JsonElement value = values.has(id) ? values.getAsJsonObject(id).get(String.valueOf(featureId)) : null;
            return value == null ? null : value.getAsString();
        }
    }
}
