exported_from:
  registry: WGATH42PP5MBM76IXMYWD27YWP
  revision: 8

datasources:
  - source_id: 1
    name: ""
    source_type: 3
    source_config:
      clientId: user-profile
    remark: 用户画像 Redis
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 2
    name: ""
    source_type: 3
    source_config:
      clientId: item-stat
      timeout: 50
    remark: 帖子统计
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 3
    name: ""
    source_type: 2
    source_config:
      clientId: "127525757991925097"
      bid: 127525757991925097
      tableId: 1
    remark: 用户向量
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 4
    name: ""
    source_type: 2
    source_config:
      clientId: "900231"
      tableId: 4
    remark: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 5
    name: ""
    source_type: 1
    source_config:
      clientId: "1378287663"
      tableId: 1
    remark: 跨城兴趣分
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 6
    name: ""
    source_type: 1
    source_config:
      clientId: "1378287663"
      tableId: 2
    remark: 跨城强度
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 7
    name: ""
    source_type: 4
    source_config:
      personasType: 1
    remark: FaceTagADSvc
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 8
    name: ""
    source_type: 4
    source_config:
      personasType: 101
    remark: OneService
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 9
    name: ""
    source_type: 3
    source_config:
      clientId: driver-trip
      password: "********"
    remark: "司机行程，临时加的密码"
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 10
    name: ""
    source_type: 17
    source_config:
      clientId: hb01
      table: "feat:user"
    remark: "试验，没下线"
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 11
    name: ""
    source_type: 3
    source_config: "{'clientId':'old-cache'}"
    remark: 勿删
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - source_id: 12
    name: profile
    source_type: 3
    source_config:
      clientId: ads-profile
      bid: 127525757991925097
      ratio: 1.50
      password: "********"
    remark: null
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null

features:
  - feature_id: 100001
    name: ""
    source_id: 1
    feature_config:
      field: clk_7d
    feature_desc: 用户近7天点击数
    online_at: "2021-03-02 03:30:00"
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 100002
    name: ""
    source_id: 1
    feature_config:
      field: clk_30d
    feature_desc: 用户近30天点击数
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 100003
    name: ""
    source_id: 1
    feature_config:
      field: cate_pref
      owner: rec
      ttl: 86400
    feature_desc: 类目偏好
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 100004
    name: ""
    source_id: 1
    feature_config:
      field: clk_7d
    feature_desc: "7天点击（新）"
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 100005
    name: ""
    source_id: 1
    feature_config:
      Field: city
    feature_desc: 常驻城市
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 100231
    name: clicks_7d
    source_id: 12
    feature_config:
      field: clk7
    feature_desc: ""
    online_at: null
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
    feature_desc: ""
    online_at: null
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 200001
    name: ""
    source_id: 2
    feature_config:
      field: ctr_1d
    feature_desc: 帖子1天点击率
    online_at: "2021-03-02 03:30:00"
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 200002
    name: ""
    source_id: 2
    feature_config:
      field: ctr_7d
    feature_desc: 帖子7天点击率
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 200003
    name: ""
    source_id: 2
    feature_config:
      field: price_band
    feature_desc: 价格带
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 200004
    name: ""
    source_id: 2
    feature_config:
      field: emb
    feature_desc: 分桶向量
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 300001
    name: ""
    source_id: 3
    feature_config:
      field: "1"
      compressId: 2
    feature_desc: 用户向量 64 维
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 300002
    name: ""
    source_id: 4
    feature_config:
      field: 2
      compressId: "1"
    feature_desc: 搜索词序列
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 300003
    name: ""
    source_id: 4
    feature_config:
      field: "3"
    feature_desc: ""
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 400001
    name: ""
    source_id: 5
    feature_config:
      field: cityId
      filter: "score>0"
      isAsc: false
      limit: 20
      fieldType: int
    feature_desc: 兴趣城市列表
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 400002
    name: ""
    source_id: 6
    feature_config:
      field: strength
      filter: ""
      isAsc: true
      limit: 1
      fieldType: double
    feature_desc: 跨城强度
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 500001
    name: ""
    source_id: 7
    feature_config:
      field: age
    feature_desc: 年龄段
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 500002
    name: ""
    source_id: 8
    feature_config:
      field: consume_level
    feature_desc: 消费水平
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 700001
    name: ""
    source_id: 9
    feature_config:
      field: valid_trips_7d
    feature_desc: 司机近7天有效行程
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 800001
    name: ""
    source_id: 42
    feature_config:
      field: score
    feature_desc: 数据源已下线
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 800002
    name: ""
    source_id: 10
    feature_config:
      family: f
      qualifier: q1
    feature_desc: 试验
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - feature_id: 800003
    name: ""
    source_id: 1
    feature_config: null
    feature_desc: 占位
    online_at: null
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

registrations:
  - register_id: 500001
    name: ""
    feature_id: 100001
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: ""
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500002
    name: ""
    feature_id: 100002
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: null
    map_func: double
    register_config: null
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500003
    name: ""
    feature_id: 100003
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: ""
    map_func: string_list
    register_config: ""
    scene: detail
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500004
    name: ""
    feature_id: 100004
    register_type: 0
    key_type: 1
    key_prefix: "u_ "
    key_suffix: ""
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500005
    name: ""
    feature_id: 100001
    register_type: 0
    key_type: 2
    key_prefix: D_
    key_suffix: _v2
    map_func: double
    register_config: {}
    scene: push
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500010
    name: ""
    feature_id: 200001
    register_type: 0
    key_type: 9
    key_prefix: item_
    key_suffix: ""
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500011
    name: ""
    feature_id: 200002
    register_type: 0
    key_type: 9
    key_prefix: item_
    key_suffix: ""
    map_func: double
    register_config:
      dyprefix: entitytype1_
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500012
    name: ""
    feature_id: 200003
    register_type: 0
    key_type: 9
    key_prefix: item_
    key_suffix: ""
    map_func: string
    register_config:
      default: 未知
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500013
    name: ""
    feature_id: 200004
    register_type: 0
    key_type: 9
    key_prefix: emb_
    key_suffix: vector
    map_func: float_vector
    register_config: {}
    scene: recall
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500020
    name: ""
    feature_id: 300001
    register_type: 0
    key_type: 3
    key_prefix: null
    key_suffix: null
    map_func: float_vector
    register_config: null
    scene: recall
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500021
    name: ""
    feature_id: 300002
    register_type: 0
    key_type: 1
    key_prefix: ""
    key_suffix: ""
    map_func: string_list
    register_config: {}
    scene: search
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500030
    name: ""
    feature_id: 500001
    register_type: 0
    key_type: 2
    key_prefix: wimei
    key_suffix: ""
    map_func: string
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500031
    name: ""
    feature_id: 500002
    register_type: 0
    key_type: 2
    key_prefix: ""
    key_suffix: ""
    map_func: string
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500040
    name: ""
    feature_id: 700001
    register_type: 0
    key_type: 1
    key_prefix: "drv:"
    key_suffix: ""
    map_func: string_list
    register_config: {}
    scene: dispatch
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500050
    name: ""
    feature_id: 999999
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: ""
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500051
    name: ""
    feature_id: 800001
    register_type: 0
    key_type: 1
    key_prefix: ""
    key_suffix: ""
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 500231
    name: ""
    feature_id: 100231
    register_type: 0
    key_type: 1
    key_prefix: u_
    key_suffix: _v2
    map_func: double
    register_config: {}
    scene: feed
    description: ""
    team: ads
    owner: owner
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 600100
    name: ""
    feature_id: null
    register_type: 1
    key_type: 2
    key_prefix: null
    key_suffix: null
    map_func: CrossCityFeatureFromWListLoad
    register_config:
      type: map_list
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null

  - register_id: 600101
    name: ""
    feature_id: 0
    register_type: 1
    key_type: 2
    key_prefix: null
    key_suffix: null
    map_func: CrossCityFeatureFromWListLoad
    register_config:
      type: double
    scene: feed
    description: ""
    team: default
    owner: ""
    tags: []
    deprecated: false
    replaced_by: null
