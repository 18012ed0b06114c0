# A test registry, whose ids differ from production's, has a feature that production lacks.
export FEATREG_DB=sqlite:test.db FEATREG_URL=http://127.0.0.1:8090
featreg user add li --role owner
featreg user add wang --role reviewer
export FEATREG_TOKEN=$(featreg token add li)
REVIEWER_TOKEN=$(featreg token add wang)
featreg serve --listen 127.0.0.1:8090 >test.log 2>&1 &
await_ready 127.0.0.1:8090
cat >test.yaml <<'YAML'
datasources:
  - {source_id: 70, name: item-stat, team: content, source_type: 3, source_config: {clientId: item-stat-test}}
features:
  - {feature_id: 71, name: ctr_1d, team: content, description: 帖子1天点击率, source_id: 70, feature_config: {field: ctr_1d}}
  - {feature_id: 200005, name: ctr_30d, team: content, source_id: 70, feature_config: {field: ctr_30d}}
registrations:
  - {register_id: 500014, team: content, feature_id: 200005, key_type: nid, key_prefix: item_, map_func: double}
YAML
featreg apply test.yaml
publish_newest

TEST_DB=$FEATREG_DB TEST_URL=$FEATREG_URL
unset FEATREG_URL

registry

organised

PRODUCTION_DB=$FEATREG_DB PRODUCTION_URL=http://127.0.0.1:8080
