# What every page's terminal starts with. The test replaces the addresses here as it does those on the pages.

# featreg is the built binary, on the test's ports in place of its default ones.
featreg() {
  local listen=127.0.0.1:8080
  if [ "$1" = router ]; then listen=127.0.0.1:8081; fi
  FEATREG_LISTEN=$listen FEATREG_URL=${FEATREG_URL:-http://127.0.0.1:8080} "$BINARY" "$@"
}

await_ready() { until curl -fs "http://$1/readyz"; do sleep 0.2; done; }

# publish_newest has the reviewer approve the newest change, and publishes it.
publish_newest() {
  local change
  change=$(featreg changes --limit 1 | awk 'NR == 2 { print $1 }')
  featreg approve "$change" --token "$REVIEWER_TOKEN"
  featreg publish "$change" --wait
}

# registry serves the sample tables, with li as an owner and wang as a reviewer.
registry() {
  export FEATREG_DB=mysql://featreg:password@db.example.com:3306/featuredb
  featreg serve >serve.log 2>&1 &
  await_ready 127.0.0.1:8080
  featreg user add li --role owner
  featreg user add wang --role reviewer
  export FEATREG_TOKEN=$(featreg token add li)
  REVIEWER_TOKEN=$(featreg token add wang)
}

# organised gives its items names and teams.
organised() {
  featreg organise --teams-by source --give 1=profile --give 2=content --rest platform
  publish_newest
}

# stores fills the first Redis with 100 users and an item, and writes the client files that lead to it.
stores() {
  mkdir clients
  for client in user-profile item-stat; do
    echo '{"singleServerConfig": {"address": "redis://redis-1.example.com:6379"}}' >clients/$client.json
  done
  users 1 100 | redis-cli -u redis://redis-1.example.com:6379
  redis-cli -u redis://redis-1.example.com:6379 HSET item_7 ctr_1d 0.25
}

users() { seq -f 'HSET u_%g clk_7d 17 clk_30d 60 ord_30d 3' "$1" "$2"; }

router() {
  featreg user add routers --service --role router
  ROUTER_TOKEN=$(featreg token add routers)
  featreg router --clients clients --name router-1 --token "$ROUTER_TOKEN" --cache-ttl 0 >router.log 2>&1 &
  await_ready 127.0.0.1:8081
  until featreg fleet | grep router-1; do sleep 0.5; done
}

# model publishes the feature set ctr_v3, of the team rank.
model() {
  echo 'featuresets: [{name: ctr_v3, team: rank, registrations: [500001]}]' >model.yaml
  featreg apply model.yaml
  publish_newest
}

# traffic asks the router for that set once for each user, as the model would.
traffic() {
  curl -fsS -K <(for uid in $(seq 100); do
    printf 'next\nurl = http://127.0.0.1:8081/v1/featuresets/ctr_v3\ndata = {"uid":"%s"}\n' "$uid"
  done)
}
