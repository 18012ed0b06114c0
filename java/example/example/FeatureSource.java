package example;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** A store. A site has one of these for each of WList, WTable, Redis and the persona service. */
interface FeatureSource {
    /** Returns one map for each id, in their order, from feature id to value. */
    List<Map<Long, String>> read(List<String> ids, List<Feature> features) throws IOException;
}
