exported_from:
  registry: RH2QG36BTFDOAW54KFKDHU2KVS
  revision: 7

datasources:
  - source_id: 12
    name: profile
    source_type: 3
    source_config:
      clientId: ads-profile
      bid: 127525757991925097
      ratio: 1.50
      password: "********"
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null

features:
  - feature_id: 100231
    name: clicks_7d
    source_id: 12
    feature_config:
      field: clk7
    description: "近7天点击 🙂 <&> \u2028"
    team: ads
    owner: owner
    tags: [ctr, user]
    deprecated: false
    replaced_by: null

  - feature_id: 100238
    name: ""
    source_id: 12
    feature_config:
      field: staged
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null

registrations:
  - register_id: 500231
    name: ""
    feature_id: 100231
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: _v2
    map_func: double
    register_config: {}
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null
