registry

# The tutorial's change.
cat >orders.yaml <<'YAML'
features: [{name: orders_30d, source_id: 1, feature_config: {field: ord_30d}}]
registrations: [{feature_id: orders_30d, key_type: uid, key_prefix: u_, map_func: double}]
YAML
featreg apply orders.yaml
publish_newest
